#pragma once

#include "flowtrack/run.hpp"
#include "media/location.hpp"

namespace flowtrack {

/// The public `run`, for an input that has been looked up.
Report run(const media::Location& location, const RunOptions& options, const RunHooks& hooks = {});

}  // namespace flowtrack
