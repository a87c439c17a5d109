#include "pipeline/pipeline.hpp"

#include <utility>

#include "device/cuda.hpp"

namespace flowtrack {
namespace {

constexpr std::size_t kReadStage = 0;
constexpr std::size_t kMainStage = 1;

}  // namespace

Pipeline::Pipeline(const Parts& parts)
    : parts_{parts},
      live_{parts.input.is_live()},
      sample_aspect_{parts.input.sample_aspect()},
      // Frames in flight are throughput on a GPU, but delay to someone who is watching.
      depth_{live_ || parts.viewer != nullptr || parts.device.is_host() ? 1
                                                                        : Tracker::kMaxInFlight},
      jobs_(3 + depth_ + 2 * parts.sinks.size()),
      free_{jobs_.size()} {
  for (Job& job : jobs_) free_.push(&job);
  totals_.progress.expected_seconds = parts.input.expected_seconds();
  totals_.stages = {{"read"}, {parts.stage_name}};
  for (const auto& sink : parts.sinks) totals_.stages.push_back({sink->name()});
  for (std::size_t i = 0; i <= parts.sinks.size(); ++i)
    queues_.emplace_back(live_ ? 1 : jobs_.size());

  try {
    launch([this] { read(); });
    launch([this] { process(); });
    for (std::size_t sink = 0; sink < parts.sinks.size(); ++sink)
      launch([this, sink] { write(sink); });
  } catch (...) {
    abandon();  // the threads that did start would wait for the others for ever
    throw;
  }
}

void Pipeline::abandon() {
  if (!threads_.empty()) cancel();
  threads_.clear();
}

void Pipeline::launch(std::function<void()> body) {
  const std::lock_guard counted{mutex_};
  threads_.emplace_back([this, body = std::move(body)] {
    std::exception_ptr failure;
    try {
      body();
    } catch (...) {
      failure = std::current_exception();
      cancel();
    }
    const std::lock_guard lock{mutex_};
    if (!failure_) failure_ = failure;
    --running_;
    thread_ended_.notify_all();
  });
  ++running_;
}

void Pipeline::cancel() {
  cancelled_ = true;
  parts_.stop.request();
  free_.cancel();
  for (auto& queue : queues_) queue.cancel();
}

bool Pipeline::wait_for(Clock::duration timeout) {
  std::unique_lock lock{mutex_};
  return thread_ended_.wait_for(lock, timeout, [&] { return running_ == 0; });
}

Progress Pipeline::progress() const {
  const std::lock_guard lock{mutex_};
  return totals_.progress;
}

PipelineTotals Pipeline::finish() {
  threads_.clear();
  if (failure_) std::rethrow_exception(failure_);
  return totals_;
}

void Pipeline::read() {
  while (const auto job = free_.pop()) {
    {
      const ProfilerRange range{"read"};
      const Stopwatch busy{totals_.stages[kReadStage].seconds};
      if (!parts_.input.read((*job)->input)) break;
      upload(**job);
    }
    if (live_) overtake(**job);
    queues_.front().push(*job);
  }
  queues_.front().close();
}

void Pipeline::upload(Job& job) const {
  const Device& device = parts_.device;
  const auto make_resident = [&](Picture& picture, bool in_colour, Job::Upload& room) {
    if (picture.empty() || picture.frame().on_gpu || device.is_host()) return;
    room.pinned.assign(in_colour ? picture.frame() : without_chroma(picture.frame()),
                       device.host_memory);
    room.resident.assign(room.pinned.frame(), device.memory, *uploads_);
    picture = room.resident.filled_by(*uploads_);
  };
  media::InputFrame& input = job.input;
  const bool in_colour = parts_.draws || parts_.stage.needs_colour();
  if (in_colour || input.luma.empty()) make_resident(input.picture, in_colour, job.uploads[0]);
  make_resident(input.luma, false, job.uploads[1]);
  make_resident(input.luma_as_before, false, job.uploads[2]);
}

/// Drops the frame that waits for the stage, if there is one; `job` inherits what it carried.
void Pipeline::overtake(Job& job) {
  const auto stale = queues_.front().try_pop_if([&](const Job* waiting) {
    return waiting->input.may_drop && parts_.stage.may_drop(waiting->input.index);
  });
  if (!stale) return;
  media::InputFrame& dropped = (*stale)->input;
  std::ranges::move(job.input.audio, std::back_inserter(dropped.audio));
  job.input.audio = std::exchange(dropped.audio, {});
  job.input.after_gap |= dropped.after_gap;
  free_.push(*stale);
  const std::lock_guard lock{mutex_};
  ++totals_.progress.dropped;
}

void Pipeline::process() {
  std::vector<Job*> in_flight;
  while (true) {
    // When no input waits, holding a result back would only add a frame of delay.
    const auto job = in_flight.empty()                ? queues_.front().pop()
                     : std::ssize(in_flight) < depth_ ? queues_.front().try_pop()
                                                      : std::nullopt;
    if (job) {
      if (parts_.viewer != nullptr && !live_) {
        parts_.viewer->await_turn((*job)->input.position, parts_.stop);
        // Waiting its turn is no delay.
        (*job)->input.captured = (*job)->input.decoded = Clock::now();
      }
      const Stopwatch busy{totals_.stages[kMainStage].seconds};
      parts_.stage.submit(**job);
      in_flight.push_back(*job);
    } else if (!in_flight.empty()) {
      collect(*in_flight.front());
      in_flight.erase(in_flight.begin());
    } else {
      break;
    }
  }
  if (queues_.size() > 1) queues_[1].close();
}

void Pipeline::collect(Job& job) {
  {
    const Stopwatch busy{totals_.stages[kMainStage].seconds};
    parts_.stage.collect(job);
  }
  const double latency = seconds_since(job.input.captured);
  totals_.capture_to_result.add(latency);
  totals_.decode_to_result.add(seconds_since(job.input.decoded));
  job.input.picture = job.input.luma = job.input.luma_as_before = {};  // the decoder needs the room
  if (parts_.viewer != nullptr) parts_.viewer->present(job, sample_aspect_, latency);
  {
    const std::lock_guard lock{mutex_};
    ++totals_.progress.frames;
    totals_.progress.media_seconds = job.input.position;
  }
  pass_on(job, 1);
}

void Pipeline::write(std::size_t sink) {
  Sink& writer = *parts_.sinks[sink];
  double& seconds = totals_.stages[kMainStage + 1 + sink].seconds;
  while (const auto job = queues_[sink + 1].pop()) {
    {
      const ProfilerRange range{writer.name()};
      const Stopwatch busy{seconds};
      writer.write(**job);
    }
    pass_on(**job, sink + 2);
  }
  if (sink + 2 < queues_.size()) queues_[sink + 2].close();
  const Stopwatch busy{seconds};
  if (!cancelled_) writer.finish();
}

void Pipeline::pass_on(Job& job, std::size_t queue) {
  if (queue < queues_.size()) {
    queues_[queue].push(&job);
    return;
  }
  totals_.capture_to_written.add(seconds_since(job.input.captured));
  job.input.audio.clear();
  free_.push(&job);
}

}  // namespace flowtrack
