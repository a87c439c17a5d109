#pragma once

#include <map>

#include "core/option_table.hpp"

namespace flowtrack {

/// Where a user's options come from. Each wins over those above it.
struct OptionSources {
  std::string preset;            ///< empty is the one that `config` names, or else the default
  std::filesystem::path config;  ///< TOML
  bool has_own_points = false;   ///< or objects, which turn detection off
  std::map<std::string, OptionValue> given;  ///< by key or flag
};

/// Changes `options` as the sources say. Throws UsageError for one that is not of `groups`.
void apply(const OptionSources& sources, OptionGroups groups, RunOptions& options);

}  // namespace flowtrack
