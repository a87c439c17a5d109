#include "pipeline/viewer.hpp"

#include <utility>

namespace flowtrack {

void Viewer::await_turn(double time, const Stop& stop) {
  can_pause_ = true;
  if (time_zero_ && !paused_) stop.sleep_until(*time_zero_ + as_duration(time));
  while (paused_ && steps_ == 0 && stop.sleep_until(Clock::now() + std::chrono::milliseconds{5})) {
  }
  if (steps_ > 0) --steps_;
  // After a pause or a slow stretch, it plays on from here and does not hurry to catch up.
  const Clock::time_point on_time = Clock::now() - as_duration(time);
  if (!time_zero_ || paused_ || on_time > *time_zero_ + Stop::kPollInterval) time_zero_ = on_time;
}

void Viewer::present(const Job& job, double sample_aspect, double latency) {
  const std::lock_guard lock{mutex_};
  newest_.picture.assign(job.drawing.frame());
  newest_.tracks = job.tracked.tracks;
  newest_.index = job.input.index;
  newest_.sample_aspect = sample_aspect;
  newest_.latency = latency;
  newest_.presented = ++presented_;
  fresh_ = true;
}

std::vector<Viewer::Command> Viewer::take_commands() {
  const std::lock_guard lock{mutex_};
  return std::exchange(commands_, {});
}

bool Viewer::take(View& view) {
  const std::lock_guard lock{mutex_};
  if (fresh_) std::swap(view, newest_);
  return std::exchange(fresh_, false);
}

void Viewer::post(Command command) {
  const std::lock_guard lock{mutex_};
  commands_.push_back(std::move(command));
}

void Viewer::step() {
  if (paused_.exchange(true)) ++steps_;
}

}  // namespace flowtrack
