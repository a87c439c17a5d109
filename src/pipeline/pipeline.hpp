#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "core/histogram.hpp"
#include "core/queue.hpp"
#include "pipeline/job.hpp"
#include "pipeline/viewer.hpp"

namespace flowtrack {

struct Progress {
  std::int64_t frames = 0;   ///< that the stage has done
  std::int64_t dropped = 0;  ///< read, but overtaken by a newer one
  double media_seconds = 0;
  std::optional<double> expected_seconds;
};

struct StageTime {
  std::string name;
  double seconds = 0;  ///< that its thread was busy
};

struct PipelineTotals {
  Progress progress;
  std::vector<StageTime> stages;
  Histogram capture_to_result;
  Histogram decode_to_result;
  Histogram capture_to_written;
};

/// reader -> stage -> sink -> sink ..., a thread each, joined by bounded queues.
///
/// A file waits for the slowest of them. A live source does not: a frame that is still waiting
/// for the stage when the next arrives is dropped.
class Pipeline {
 public:
  struct Parts {
    media::Input& input;
    Stop& stop;      ///< the input's. The pipeline requests it when it fails
    Device& device;  ///< whose host memory the pictures go in
    Stage& stage;
    const char* stage_name;
    std::span<const std::unique_ptr<Sink>> sinks;
    bool draws = false;
    Viewer* viewer = nullptr;
  };

  /// Starts the threads.
  explicit Pipeline(const Parts& parts);
  ~Pipeline() { abandon(); }

  /// Returns whether all threads have ended.
  bool wait_for(Clock::duration timeout);
  [[nodiscard]] Progress progress() const;
  /// Waits for the end, and rethrows the first error of any thread.
  PipelineTotals finish();
  /// Cancels the threads and waits for them.
  void abandon();

 private:
  void launch(std::function<void()> body);
  void cancel();
  void read();
  void upload(Job& job) const;
  void overtake(Job& job);
  void process();
  void collect(Job& job);
  void write(std::size_t sink);
  void pass_on(Job& job, std::size_t queue);

  Parts parts_;
  bool live_;
  double sample_aspect_;
  int depth_;  ///< of the stage: frames in flight
  std::vector<Job> jobs_;
  std::unique_ptr<Stream> uploads_ = parts_.device.make_stream();
  Queue<Job*> free_;
  std::deque<Queue<Job*>> queues_;  ///< before the stage, then before each sink

  mutable std::mutex mutex_;
  std::condition_variable thread_ended_;
  PipelineTotals totals_;  ///< `progress` is under the mutex; each other part is one thread's
  int running_ = 0;
  std::exception_ptr failure_;
  std::atomic<bool> cancelled_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace flowtrack
