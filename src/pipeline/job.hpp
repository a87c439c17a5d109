// The parts of a pipeline: a Stage works on each Job, and Sinks then write it.
#pragma once

#include "device/picture.hpp"
#include "flowtrack/flow.hpp"
#include "flowtrack/tracker.hpp"
#include "media/input.hpp"

namespace flowtrack {

/// One frame's trip through the pipeline. A fixed number go round, and keep their memory.
struct Job {
  media::InputFrame input;  ///< the stages get its pictures where the device can read them
  TrackedFrame tracked;
  FlowField flow;
  Picture drawing;  ///< on the host

  /// Room for each of the input's pictures on its way to a GPU.
  struct Upload {
    Picture pinned;
    Picture resident;
  };
  std::array<Upload, 3> uploads;
};

class Stage {
 public:
  virtual ~Stage() = default;

  /// Up to Tracker::kMaxInFlight jobs are submitted before the first is collected.
  virtual void submit(Job& job) = 0;
  virtual void collect(Job& job) = 0;
  /// Whether it works on the picture in colour, and not on its luma.
  [[nodiscard]] virtual bool needs_colour() const { return false; }
  /// Whether a live source may drop this frame. Called from the reader's thread.
  [[nodiscard]] virtual bool may_drop(std::int64_t /*index*/) const { return true; }
};

/// Each has a thread of its own.
class Sink {
 public:
  virtual ~Sink() = default;

  /// For the time per stage.
  [[nodiscard]] virtual const char* name() const = 0;
  virtual void write(Job& job) = 0;
  /// After the last job, unless the pipeline failed.
  virtual void finish() = 0;
};

}  // namespace flowtrack
