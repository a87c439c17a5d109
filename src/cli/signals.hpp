#pragma once

#include "core/stopwatch.hpp"
#include "flowtrack/stop.hpp"

namespace flowtrack::cli {

/// The first SIGINT, SIGTERM or SIGHUP requests `signal_stop()`; one that comes a second or more
/// later ends the process. A closed pipe and a file size limit become write errors.
void catch_signals();

const Stop& signal_stop();

/// 128 plus the signal that was caught, or 0.
int signal_exit_code();

}  // namespace flowtrack::cli
