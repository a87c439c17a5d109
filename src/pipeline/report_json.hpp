#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/option_table.hpp"
#include "flowtrack/report.hpp"

namespace flowtrack {

using Json = nlohmann::ordered_json;

/// Those of `groups`, by key.
Json to_json(const RunOptions& options, OptionGroups groups);
Json to_json(const Report& report, const RunOptions& options);
/// Indented and with a line end, or on one line. File names need not be UTF-8, so bytes that aren't
/// are replaced.
std::string to_text(const Json& json, bool indented = true);

}  // namespace flowtrack
