// Presets and configuration files, which are the same TOML.

#include <toml++/toml.h>

#include <algorithm>

#include "core/fail.hpp"
#include "core/presets.hpp"
#include "core/settings.hpp"
#include "core/text_file.hpp"

namespace flowtrack {
namespace {

Setting::Value value_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* text = node.as_string()) return text->get();
  fail<UsageError>(
      "expected a number, a text in quotes, true or false; there are no sections or lists");
}

void apply_keys(Settings& settings, const toml::table& table, std::string_view source) {
  for (const auto& [key, node] : table) {
    std::string name{key.str()};
    std::ranges::replace(name, '-', '_');
    try {
      if (name != "preset") set(settings, name, value_of(node));
    } catch (const UsageError& error) {
      fail<UsageError>("{}, line {}: {}", source, node.source().begin.line, error.what());
    }
  }
}

}  // namespace

Settings preset_settings(std::string_view name) {
  if (name != "accurate" && name != "classic") {
    fail<UsageError>("there is no preset '{}'; the presets are accurate and classic", name);
  }
  Settings settings;
  apply_keys(settings, toml::parse(name == "accurate" ? kAccuratePreset : kClassicPreset), name);
  return settings;
}

Settings read_config(const std::filesystem::path& file, std::string_view preset) {
  constexpr std::size_t kMaxBytes = 1 << 20;
  try {
    const toml::table table = toml::parse(read_text_file(file, kMaxBytes));
    const std::string_view own =
        table.contains("preset") ? table["preset"].value_or("") : "accurate";
    Settings settings = preset_settings(preset.empty() ? own : preset);
    apply_keys(settings, table, file.string());
    return settings;
  } catch (const toml::parse_error& error) {
    fail<UsageError>("{}, line {}: {}", file.string(), error.source().begin.line,
                     error.description());
  }
}

}  // namespace flowtrack
