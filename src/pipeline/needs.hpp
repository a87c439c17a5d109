#pragma once

#include "flowtrack/run_options.hpp"

namespace flowtrack {

/// The work that a run's task and outputs call for.
struct Needs {
  explicit Needs(const RunOptions& options, bool wants_drawing = false);

  bool points;
  bool overlay;
  bool tables;
  bool flow;
  bool flow_view;
  bool flow_video;
  bool colour;
  bool any_video;
};

}  // namespace flowtrack
