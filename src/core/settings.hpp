// One table of the options, from which flags, TOML keys, range checks and reports all come.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "flowtrack/options.hpp"

namespace flowtrack {

/// Of detected points, and of added ones.
inline constexpr int kMaxPoints = 1'000'000;
/// Beyond this, readers that use doubles mix ids up.
inline constexpr std::int64_t kMaxId = std::int64_t{1} << 53;

/// All that decides what a run's outputs hold.
struct Settings {
  TrackerOptions tracker;
  OverlayOptions overlay;
  bool caption = false;
};

struct Setting {
  using Value = std::variant<bool, std::int64_t, double, std::string>;

  std::string_view key;  ///< as in TOML; the flag has dashes for its underscores
  std::string_view help;
  double min = 0;
  double max = 0;
  std::vector<std::string_view> choices;  ///< of an enumeration, in its order
  bool is_drawing = false;                ///< it changes only the overlay video
  Value (*get)(const Setting&, const Settings&) = nullptr;
  /// Throws a UsageError that gives what is allowed.
  void (*set)(const Setting&, Settings&, const Value&) = nullptr;
};

std::span<const Setting> all_settings();

/// Throws UsageError if there is no such key or the value does not suit it.
void set(Settings& settings, std::string_view key, const Setting::Value& value);

/// Throws UsageError for the first value that is out of range.
void validate(const Settings& settings);

Settings preset_settings(std::string_view name);

/// A TOML file applied to a preset: the one named here, or else by the file's `preset` key.
Settings read_config(const std::filesystem::path& file, std::string_view preset = {});

}  // namespace flowtrack
