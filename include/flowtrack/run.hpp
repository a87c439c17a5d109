// One input taken to its outputs, as the command line does it: with NVDEC, threads and all.
//
//   flowtrack::run("street.mp4", {.outputs = {.video = "out.mp4", .tracks = {"out.csv"}},
//                                 .tracker = {.max_points = 2000}});
//
// Any number of runs may go on at once.
#pragma once

#include <chrono>
#include <functional>

#include "flowtrack/flow.hpp"
#include "flowtrack/report.hpp"
#include "flowtrack/run_options.hpp"
#include "flowtrack/stop.hpp"

namespace flowtrack {

struct Progress {
  std::int64_t frames = 0;   ///< processed
  std::int64_t dropped = 0;  ///< read, but overtaken by a newer one
  double media_seconds = 0;
  std::optional<double> expected_seconds;
};

/// A change to the points or objects while a run tracks. A position outside the picture fails the
/// run.
struct Edit {
  enum class Kind : std::uint8_t { add, remove, restart, add_box, remove_object };

  Kind kind = Kind::add;
  /// It waits for this frame. If that has passed, it takes effect in the next, and what is added is
  /// followed there from the last one. If that is this frame, the tables get its row too.
  std::int64_t frame = 0;
  Vec2 position{};      ///< of a point to add
  std::int64_t id = 0;  ///< of one to remove
  Corners corners{};    ///< of a box to add
};

struct Steering {
  std::vector<Edit> edits{};
  std::optional<OverlayOptions> overlay{};  ///< from this frame on
};

/// All that was made of one frame. It lasts as long as the call that gets it.
struct FrameResult {
  std::int64_t index;
  const TrackedFrame& tracked;
  const FlowField& flow;
  Frame drawing;   ///< YUV, on the host; empty unless it is wanted or written
  double latency;  ///< seconds from capture to result
  std::function<Origin()> origin;
};

/// Ways to watch and steer a run. What any of them throws fails it.
struct RunHooks {
  const Stop* stop = nullptr;

  // On the caller's thread.
  /// When the input and the outputs are open.
  std::function<void(const Report&)> on_start{};
  /// After each interval, so never in a shorter run.
  std::function<void(const Progress&)> on_progress{};
  std::chrono::milliseconds progress_interval{100};
  /// When the outputs are whole, but not yet under their names.
  std::function<void()> before_commit{};

  // Each on a thread of the run, in order of frame.
  /// Before a frame is worked on, and after the one before is done. `seconds` is its place in a
  /// player. It may hold the frame back until `stop` is requested.
  std::function<Steering(std::int64_t index, double seconds, const Stop& stop)> steer{};
  std::function<void(const FrameResult&)> on_frame{};
  bool wants_drawing = false;
};

/// Blocks until `input`, which is anything that `flowtrack track` reads, ends or is stopped. Throws
/// UsageError for a bad option and Error if the work fails; damage and stopping are in the report.
Report run(const std::string& input, const RunOptions& options = {}, const RunHooks& hooks = {});

}  // namespace flowtrack
