#include "cli/viewer.hpp"

#include <utility>

namespace flowtrack::cli {

RunHooks Viewer::hooks() {
  const auto steer = [this](std::int64_t /*index*/, double seconds, const Stop& stop) {
    if (can_pause_) await_turn(seconds, stop);
    const std::lock_guard lock{mutex_};
    return std::exchange(posted_, {});
  };
  return {.progress_interval = std::chrono::milliseconds{3},
          .steer = steer,
          .on_frame = std::bind_front(&Viewer::present, this),
          .wants_drawing = true};
}

void Viewer::describe_input(const Report& report) {
  can_pause_ = !report.live;
  sample_aspect_ = report.sample_aspect;
}

void Viewer::await_turn(double seconds, const Stop& stop) {
  if (time_zero_ && !paused_) stop.sleep_until(*time_zero_ + as_duration(seconds));
  while (paused_ && steps_ == 0 && stop.sleep_until(Clock::now() + std::chrono::milliseconds{5})) {
  }
  if (steps_ > 0) --steps_;
  // After a pause or a slow stretch, it plays on from here and does not hurry to catch up.
  const Clock::time_point on_time = Clock::now() - as_duration(seconds);
  if (!time_zero_ || paused_ || on_time > *time_zero_ + Stop::kPollInterval) time_zero_ = on_time;
}

void Viewer::present(const FrameResult& result) {
  const std::lock_guard lock{mutex_};
  newest_.picture.assign(result.drawing);
  newest_.tracks = result.tracked.tracks;
  newest_.objects = result.tracked.objects;
  newest_.index = result.index;
  newest_.latency = result.latency;
  newest_.presented = ++presented_;
  fresh_ = true;
}

bool Viewer::take(View& view) {
  const std::lock_guard lock{mutex_};
  if (fresh_) std::swap(view, newest_);
  return std::exchange(fresh_, false);
}

void Viewer::post(const Edit& edit) {
  const std::lock_guard lock{mutex_};
  posted_.edits.push_back(edit);
}

void Viewer::post(const OverlayOptions& overlay) {
  const std::lock_guard lock{mutex_};
  posted_.overlay = overlay;
}

void Viewer::step() {
  if (paused_.exchange(true)) ++steps_;
}

}  // namespace flowtrack::cli
