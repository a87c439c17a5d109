#pragma once

#include <spdlog/logger.h>

#include <string>
#include <string_view>

namespace flowtrack {

/// flowtrack's own logger, on standard error. Until told otherwise it shows only warnings.
spdlog::logger& log();

/// `text` with the password of any URL in it starred out.
std::string hide_passwords(std::string_view text);

}  // namespace flowtrack
