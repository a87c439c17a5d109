#pragma once

#include "flowtrack/run.hpp"

namespace flowtrack {

/// The work that a run's task and outputs call for.
struct Needs {
  bool tracking = false;  ///< of points or objects
  bool points = false;
  bool objects = false;
  bool overlay = false;
  bool flow = false;
  bool flow_view = false;
  bool video = false;
  bool colour = false;
};

Needs needs_of(const RunOptions& options, const RunHooks& hooks = {});

/// Throws UsageError for an option that could have no effect, or an output with nothing to hold.
void check_nothing_is_in_vain(const RunOptions& options, const RunHooks& hooks = {});

}  // namespace flowtrack
