#include "core/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <regex>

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

std::string hide_passwords(std::string_view text) {
  constexpr std::size_t kLongest = 4096;  // std::regex recurses on each character
  static const std::regex kBeforeHost{R"((://[^/:\s]*:).*@)"};
  static const std::regex kInQuery{R"(((?:pass(?:word|wd|phrase)?|pwd|token)=)[^&\s]*)",
                                   std::regex::icase};
  std::string shown{text.substr(0, kLongest)};
  if (shown.find("://") == std::string::npos) return shown;
  return std::regex_replace(std::regex_replace(shown, kBeforeHost, "$1***@"), kInQuery, "$1***");
}

}  // namespace flowtrack
