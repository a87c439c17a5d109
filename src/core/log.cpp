#include "core/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

namespace flowtrack {

spdlog::logger& log() {
  static spdlog::logger logger = [] {
    spdlog::logger made{"flowtrack", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
    // On a terminal, a message first wipes the progress bar that may be on its line.
    made.set_pattern(isatty(STDERR_FILENO) != 0 ? "\r\033[K%n: %v" : "%n: %v");
    made.set_level(spdlog::level::warn);
    return made;
  }();
  return logger;
}

}  // namespace flowtrack
