// The parts of a pipeline: a Stage works on each Job, and Sinks then write it.
#pragma once

#include "device/picture.hpp"
#include "flowtrack/flow.hpp"
#include "flowtrack/tracker.hpp"
#include "media/input.hpp"

namespace flowtrack {

/// One frame's trip through the pipeline. A fixed number go round, and keep their memory.
struct Job {
  media::InputFrame input;
  Frame frame;    ///< what the stage works on
  Canvas canvas;  ///< what it draws on and to, if anything is drawn
  Picture picture;
  Picture pinned;  ///< a copy of what the stage works on, which uploads fast
  TrackedFrame tracked;
  FlowField flow;
  Picture view;  ///< for a stage that draws something other than the picture

  [[nodiscard]] const Frame& drawing() const {
    return (view.frame().width > 0 ? view : picture).frame();
  }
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
