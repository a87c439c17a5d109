#pragma once

#include <spdlog/logger.h>

namespace flowtrack {

/// flowtrack's own logger, on standard error. Until told otherwise it shows only warnings.
spdlog::logger& log();

}  // namespace flowtrack
