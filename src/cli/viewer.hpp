#pragma once

#include <mutex>

#include "core/stopwatch.hpp"
#include "device/picture.hpp"
#include "flowtrack/run.hpp"

namespace flowtrack::cli {

/// The meeting place of a run and a window, each on its own threads.
class Viewer {
 public:
  struct View {
    Picture picture;
    std::vector<Track> tracks;
    std::vector<TrackedObject> objects;
    std::int64_t index = -1;
    double latency = 0;
    std::int64_t presented = 0;  ///< frames so far, seen or not
  };

  /// They hold a file to its own pace, pass on what was posted, and keep the newest drawing.
  RunHooks hooks();
  void describe_input(const Report& report);

  /// Swaps `view` for a newer one, if there is one.
  bool take(View& view);
  void post(const Edit& edit);
  void post(const OverlayOptions& overlay);
  void set_paused(bool paused) { paused_ = paused; }
  [[nodiscard]] bool paused() const { return paused_; }
  /// Pauses after one more frame.
  void step();
  /// A file can, and a live source cannot.
  [[nodiscard]] bool can_pause() const { return can_pause_; }
  [[nodiscard]] double sample_aspect() const { return sample_aspect_; }

 private:
  void await_turn(double seconds, const Stop& stop);
  void present(const FrameResult& result);

  std::mutex mutex_;
  View newest_;
  bool fresh_ = false;
  std::int64_t presented_ = 0;
  Steering posted_;
  bool can_pause_ = false;
  double sample_aspect_ = 1;
  std::atomic<bool> paused_ = false;
  std::atomic<int> steps_ = 0;
  std::optional<Clock::time_point> time_zero_;
};

}  // namespace flowtrack::cli
