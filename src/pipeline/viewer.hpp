#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "pipeline/job.hpp"
#include "tracking/point_tracker.hpp"

namespace flowtrack {

/// The meeting place of a pipeline and a window, each on its own thread.
class Viewer {
 public:
  struct View {
    Picture picture;
    std::vector<Track> tracks;
    std::int64_t index = -1;
    double sample_aspect = 1;
    double latency = 0;
    std::int64_t presented = 0;  ///< frames so far, seen or not
  };
  using Command = std::function<void(PointTracker&, OverlayOptions&)>;

  // For the pipeline.

  /// Holds a file to its own pace, and while it is paused.
  void await_turn(double time, const Stop& stop);
  /// Keeps a copy of the job's drawing, in place of any that has not been taken.
  void present(const Job& job, double sample_aspect, double latency);
  std::vector<Command> take_commands();

  // For the window.

  /// Swaps `view` for a newer one, if there is one.
  bool take(View& view);
  void post(Command command);
  void set_paused(bool paused) { paused_ = paused; }
  [[nodiscard]] bool paused() const { return paused_; }
  /// Pauses after one more frame.
  void step();
  /// Whether frames wait for `await_turn`, as a file's do and a live source's don't.
  [[nodiscard]] bool can_pause() const { return can_pause_; }

 private:
  std::mutex mutex_;
  View newest_;
  bool fresh_ = false;
  std::int64_t presented_ = 0;
  std::vector<Command> commands_;
  std::atomic<bool> paused_ = false;
  std::atomic<bool> can_pause_ = false;
  std::atomic<int> steps_ = 0;
  std::optional<Clock::time_point> time_zero_;
};

}  // namespace flowtrack
