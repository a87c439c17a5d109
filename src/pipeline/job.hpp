// The parts of a pipeline: Stages work on each Job, and Sinks then write it.
#pragma once

#include "device/corners.hpp"
#include "flowtrack/run.hpp"
#include "media/input.hpp"

namespace flowtrack {

/// One frame's trip through the pipeline. A fixed number go round, and keep their memory.
struct Job {
  /// The stages get its pictures where the device can read them, and the sinks get none.
  media::InputFrame input;
  Steering steering;
  TrackedFrame tracked;
  TrackedFrame clicked;  ///< rows for the frame before, of what was added to it after it was done
  std::vector<LostObject> lost_objects;
  std::vector<std::int64_t> removed_objects;
  FlowField flow;                              ///< without vectors, unless a sink needs them
  const kernels::Vec2* device_flow = nullptr;  ///< for the stages
  Picture overlay;                             ///< on the host, as is `flow_view`
  Picture flow_view;
  double latency = 0;
};

/// All stages share one thread, and get each job in their order.
class Stage {
 public:
  virtual ~Stage() = default;

  /// Starts work on the device. Up to Tracker::kMaxInFlight jobs are submitted before the first is
  /// collected.
  virtual void submit(Job& /*job*/) {}
  /// Completes its part of the job. The stages before it have completed theirs.
  virtual void collect(Job& job) = 0;
  /// Whether a live source may drop this frame. Called from the reader's thread.
  [[nodiscard]] virtual bool may_drop(std::int64_t /*index*/) const { return true; }
  /// After the last job.
  virtual void sum_up(Report& /*report*/) const {}
};

/// Each has a thread of its own.
class Sink {
 public:
  virtual ~Sink() = default;

  /// For Report::stages.
  [[nodiscard]] virtual const char* name() const { return "write"; }
  virtual void write(Job& job) = 0;
  /// After the last job, unless the pipeline failed.
  virtual void finish() {}
};

}  // namespace flowtrack
