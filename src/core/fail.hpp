#pragma once

#include <fmt/format.h>

#include <system_error>

#include "flowtrack/error.hpp"

namespace flowtrack {

/// Throws a `Kind` with a formatted message.
template <class Kind = Error, class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Kind{fmt::format(format, std::forward<Arguments>(arguments)...)};
}

inline std::string errno_text(int code = errno) { return std::generic_category().message(code); }

}  // namespace flowtrack
