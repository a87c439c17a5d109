#include "core/option_sources.hpp"

#include <toml++/toml.h>

#include "core/fail.hpp"
#include "core/presets.hpp"
#include "core/text_file.hpp"

namespace flowtrack {
namespace {

/// What a preset holds. A copy of one is a fit config wherever points are tracked.
constexpr OptionGroups kOfPresets = group::kTracking | group::kOverlay;

OptionValue value_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* text = node.as_string()) return text->get();
  fail<UsageError>(
      "expected a number, a text in quotes, true or false; there are no sections or lists");
}

void apply_keys(const toml::table& table, std::string_view source, OptionGroups groups,
                RunOptions& options) {
  for (const auto& [key, node] : table) {
    try {
      set(options, key.str(), value_of(node), groups);
    } catch (const UsageError& error) {
      fail<UsageError>("{}, line {}: {}", source, node.source().begin.line, error.what());
    }
  }
}

void apply_preset(std::string_view name, RunOptions& options) {
  if (name != "accurate" && name != "classic")
    fail<UsageError>("there is no preset '{}'; the presets are accurate and classic", name);
  apply_keys(toml::parse(name == "accurate" ? kAccuratePreset : kClassicPreset), name, kOfPresets,
             options);
}

toml::table read_config(const std::filesystem::path& file) {
  constexpr std::size_t kMaxBytes = 1 << 20;
  try {
    return file.empty() ? toml::table{} : toml::parse(read_text_file(file, kMaxBytes));
  } catch (const toml::parse_error& error) {
    fail<UsageError>("{}, line {}: {}", file.string(), error.source().begin.line,
                     error.description());
  }
}

}  // namespace

void apply(const OptionSources& sources, OptionGroups groups, RunOptions& options) {
  toml::table config = read_config(sources.config);
  const bool tracks = (groups & group::kTracking) != 0;
  if (tracks) {
    const std::string_view own =
        config.contains("preset") ? config["preset"].value_or("") : "accurate";
    apply_preset(sources.preset.empty() ? own : sources.preset, options);
    config.erase("preset");
  }
  apply_keys(config, sources.config.string(), tracks ? groups | kOfPresets : groups, options);
  options.outputs.spared.push_back(sources.config);
  // A copied preset names max_points without meaning to ask for more points than the user's own.
  if (sources.has_own_points) options.tracker.max_points = 0;
  for (const auto& [name, value] : sources.given) set(options, name, value, groups);
}

TrackerOptions preset(std::string_view name) {
  RunOptions options;
  apply_preset(name, options);
  return options.tracker;
}

}  // namespace flowtrack
