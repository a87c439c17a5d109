#include "pipeline/pipeline.hpp"

#include <deque>
#include <utility>

#include "core/histogram.hpp"
#include "core/queue.hpp"
#include "device/cuda.hpp"
#include "pipeline/uploader.hpp"

namespace flowtrack {
namespace {

Latency summary(const Histogram& times) {
  return {times.percentile(0.5), times.percentile(0.99), times.percentile(1)};
}

class Threads {
 public:
  Threads(Pipeline parts, const RunHooks& hooks)
      : hooks_{hooks},
        // Frames in flight are throughput on a GPU, but delay to someone who is watching.
        depth_{parts.live || hooks.steer || parts.device.is_host() ? 1 : Tracker::kMaxInFlight},
        jobs_(3 + depth_ + 2 * parts.sinks.size()),
        uploader_{parts.device, parts.in_colour},
        parts_{std::move(parts)},
        busy_(2 + parts_.sinks.size()),
        progress_{.expected_seconds = parts_.expected_seconds} {
    for (Job& job : jobs_) free_.push(&job);
    for (std::size_t i = 0; i <= parts_.sinks.size(); ++i)
      queues_.emplace_back(parts_.live ? 1 : jobs_.size());
  }

  void run(Report& report) {
    std::vector<std::jthread> threads;
    guarded([&] {
      launch(threads, [this] { read(); });
      launch(threads, [this] { process(); });
      for (std::size_t sink = 0; sink < parts_.sinks.size(); ++sink)
        launch(threads, [this, sink] { write(sink); });
      watch(threads.size());
    });
    threads.clear();
    if (failure_) std::rethrow_exception(failure_);
    sum_up(report);
  }

 private:
  /// The first failure is kept, and ends all threads.
  void guarded(const std::function<void()>& body) {
    try {
      body();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
      parts_.stop.request();
      free_.cancel();
      for (auto& queue : queues_) queue.cancel();
    }
  }

  void launch(std::vector<std::jthread>& threads, std::function<void()> body) {
    threads.emplace_back([this, body = std::move(body)] {
      guarded(body);
      const std::lock_guard lock{mutex_};
      ++ended_;
      thread_ended_.notify_all();
    });
  }

  void watch(std::size_t threads) {
    while (hooks_.on_progress) {
      std::unique_lock lock{mutex_};
      if (thread_ended_.wait_for(lock, hooks_.progress_interval, [&] { return ended_ == threads; }))
        return;
      const Progress progress = progress_;
      lock.unlock();
      hooks_.on_progress(progress);
    }
  }

  void read() {
    while (const auto job = free_.pop()) {
      {
        const ProfilerRange range{"read"};
        const Stopwatch busy{busy_[0]};
        if (!parts_.source((*job)->input)) break;
        uploader_.upload((*job)->input);
      }
      if (parts_.live) overtake(**job);
      queues_.front().push(*job);
    }
    queues_.front().close();
  }

  /// Drops the frame that waits for the stages, if there is one; `job` inherits what it carried.
  void overtake(Job& job) {
    const auto stale = queues_.front().try_pop_if([&](const Job* waiting) {
      return waiting->input.may_drop && std::ranges::all_of(parts_.stages, [&](const auto& stage) {
               return stage->may_drop(waiting->input.index);
             });
    });
    if (!stale) return;
    media::InputFrame& dropped = (*stale)->input;
    std::ranges::move(job.input.audio, std::back_inserter(dropped.audio));
    job.input.audio = std::move(dropped.audio);
    job.input.after_gap |= dropped.after_gap;
    dropped = {};
    free_.push(*stale);
    const std::lock_guard lock{mutex_};
    ++progress_.dropped;
  }

  void process() {
    std::deque<Job*> in_flight;
    while (true) {
      // When no input waits, holding a result back would only add a frame of delay.
      const auto job = in_flight.empty()                ? queues_.front().pop()
                       : std::ssize(in_flight) < depth_ ? queues_.front().try_pop()
                                                        : std::nullopt;
      if (job) {
        submit(*in_flight.emplace_back(*job));
      } else if (!in_flight.empty()) {
        collect(*in_flight.front());
        in_flight.pop_front();
      } else {
        break;
      }
    }
    if (queues_.size() > 1) queues_[1].close();
  }

  void submit(Job& job) {
    media::InputFrame& input = job.input;
    if (hooks_.steer) steer(job);
    // For a file, waiting its turn is no delay.
    if (hooks_.steer && !parts_.live) input.captured = input.decoded = Clock::now();
    const Stopwatch busy{busy_[1]};
    for (const auto& stage : parts_.stages) stage->submit(job);
  }

  /// The job gets the edits that are due.
  void steer(Job& job) {
    job.steering = hooks_.steer(job.input.index, job.input.position, parts_.stop);
    for (const Edit& edit : std::exchange(job.steering.edits, {})) edits_.emplace(edit.frame, edit);
    for (; !edits_.empty() && edits_.begin()->first <= job.input.index;
         edits_.erase(edits_.begin()))
      job.steering.edits.push_back(edits_.begin()->second);
  }

  void collect(Job& job) {
    media::InputFrame& input = job.input;
    job.tracked = {input.index, input.tracked().time.value_or(0), std::move(job.tracked.tracks)};
    job.tracked.tracks.clear();
    job.clicked = {};
    job.lost_objects.clear();
    job.removed_objects.clear();
    for (const Stopwatch busy{busy_[1]}; const auto& stage : parts_.stages) stage->collect(job);
    input.picture = input.luma = input.luma_as_before = {};  // the decoder is waiting for the room
    capture_to_result_.add(job.latency = seconds_since(input.captured));
    decode_to_result_.add(seconds_since(input.decoded));
    {
      const std::lock_guard lock{mutex_};
      ++progress_.frames;
      progress_.media_seconds = input.position;
    }
    pass_on(job, 1);
  }

  void write(std::size_t sink) {
    Sink& writer = *parts_.sinks[sink];
    while (const auto job = queues_[sink + 1].pop()) {
      {
        const ProfilerRange range{writer.name()};
        const Stopwatch busy{busy_[sink + 2]};
        writer.write(**job);
      }
      pass_on(**job, sink + 2);
    }
    if (sink + 2 < queues_.size()) queues_[sink + 2].close();
    const Stopwatch busy{busy_[sink + 2]};
    if (!failed_) writer.finish();
  }

  void pass_on(Job& job, std::size_t queue) {
    if (queue < queues_.size()) {
      queues_[queue].push(&job);
      return;
    }
    capture_to_written_.add(seconds_since(job.input.captured));
    job.input.audio.clear();
    free_.push(&job);
  }

  void sum_up(Report& report) const {
    report.stopped = hooks_.stop != nullptr && hooks_.stop->requested();
    report.frames = {.processed = progress_.frames, .dropped = progress_.dropped};
    report.stages = {{"read", busy_[0]}, {parts_.stage_name, busy_[1]}};
    for (std::size_t sink = 0; sink < parts_.sinks.size(); ++sink) {
      const char* name = parts_.sinks[sink]->name();
      auto time = std::ranges::find(report.stages, name, &StageTime::name);
      if (time == report.stages.end()) time = report.stages.insert(time, {name});
      time->seconds = std::max(time->seconds, busy_[sink + 2]);
    }
    report.capture_to_result = summary(capture_to_result_);
    report.decode_to_result = summary(decode_to_result_);
    report.capture_to_written = summary(capture_to_written_);
    for (const auto& stage : parts_.stages) stage->sum_up(report);
  }

  const RunHooks& hooks_;
  int depth_;  ///< frames in flight
  std::vector<Job> jobs_;
  Uploader uploader_;
  Pipeline parts_;  ///< after the pictures, which a failed stage may use until it is destroyed
  Queue<Job*> free_{jobs_.size()};
  std::deque<Queue<Job*>> queues_;  ///< before the stages, then before each sink

  // Each of these is one thread's.
  std::multimap<std::int64_t, Edit> edits_;  ///< that wait, by frame
  std::vector<double> busy_;                 ///< seconds, by thread
  Histogram capture_to_result_;
  Histogram decode_to_result_;
  Histogram capture_to_written_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;

  std::mutex mutex_;
  std::condition_variable thread_ended_;
  std::size_t ended_ = 0;
  Progress progress_;
};

}  // namespace

void flow_through(Pipeline pipeline, const RunHooks& hooks, Report& report) {
  Threads{std::move(pipeline), hooks}.run(report);
}

}  // namespace flowtrack
