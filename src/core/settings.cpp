#include "core/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "kernels/points/lucas_kanade.hpp"

namespace flowtrack {
namespace {

double number_in_range(const Setting& setting, const Setting::Value& value, bool whole) {
  const auto* integer = std::get_if<std::int64_t>(&value);
  const auto* real = std::get_if<double>(&value);
  const double number = integer != nullptr ? static_cast<double>(*integer)
                        : real != nullptr  ? *real
                                           : NAN;
  const bool odd = setting.key == "window";
  if (!(number >= setting.min && number <= setting.max) ||
      (whole && number != std::floor(number)) || (odd && std::fmod(number, 2) == 0)) {
    fail<UsageError>(
        "{} must be {} from {} to {}, not {}", setting.key,
        odd     ? "an odd number"
        : whole ? "a whole number"
                : "a number",
        setting.min, setting.max,
        std::holds_alternative<std::string>(value)
            ? fmt::format("the text '{}'", std::get<std::string>(value))
            : std::visit([](const auto& given) { return fmt::to_string(given); }, value));
  }
  return number;
}

template <class T>
T convert(const Setting& setting, const Setting::Value& value) {
  if constexpr (std::is_same_v<T, bool>) {
    if (!std::holds_alternative<bool>(value))
      fail<UsageError>("{} must be true or false", setting.key);
    return std::get<bool>(value);
  } else if constexpr (std::is_enum_v<T>) {
    const auto* text = std::get_if<std::string>(&value);
    const auto choice = std::ranges::find(setting.choices, text != nullptr ? *text : "");
    if (choice == setting.choices.end()) {
      fail<UsageError>("{} must be one of: {}", setting.key, fmt::join(setting.choices, ", "));
    }
    return static_cast<T>(choice - setting.choices.begin());
  } else {
    return static_cast<T>(number_in_range(setting, value, std::is_integral_v<T>));
  }
}

template <class T>
Setting::Value as_value(const Setting& setting, T value) {
  if constexpr (std::is_enum_v<T>) {
    return std::string{setting.choices.at(static_cast<std::size_t>(value))};
  } else if constexpr (std::is_same_v<T, int>) {
    return std::int64_t{value};
  } else {
    return value;
  }
}

/// `Path` is the chain of members that leads from Settings to the value.
template <auto... Path>
Setting member(Setting setting) {
  using Group = std::remove_reference_t<decltype(Settings{}.*std::get<0>(std::tuple{Path...}))>;
  setting.is_drawing = !std::is_same_v<Group, TrackerOptions>;
  setting.get = [](const Setting& self, const Settings& settings) {
    return as_value(self, (settings.*....*Path));
  };
  setting.set = [](const Setting& self, Settings& settings, const Setting::Value& value) {
    auto& target = (settings.*....*Path);
    target = convert<std::remove_reference_t<decltype(target)>>(self, value);
  };
  return setting;
}

template <auto Member>
constexpr auto tracker = member<&Settings::tracker, Member>;
template <auto Member>
constexpr auto overlay = member<&Settings::overlay, Member>;

}  // namespace

std::span<const Setting> all_settings() {
  using T = TrackerOptions;
  using O = OverlayOptions;
  static const std::vector<Setting> kTable{
      tracker<&T::max_points>(
          {"max_points", "Tracks to keep alive by detecting corners", 0, kMaxPoints}),
      tracker<&T::min_distance>(
          {"min_distance", "Pixels between a new point and any other; 0 is automatic", 0, 1000}),
      tracker<&T::corner_quality>(
          {"corner_quality", "The weakest corner taken, as a share of the strongest", 0, 1}),
      tracker<&T::window>({"window", "Side of the Lucas-Kanade window in pixels",
                           kernels::kMinWindow, kernels::kMaxWindow}),
      tracker<&T::levels>(
          {"levels", "Levels of the pyramid; 0 is automatic", 0, kernels::kMaxLevels}),
      tracker<&T::iterations>(
          {"iterations", "The most iterations of a fit from frame to frame", 1, 100}),
      tracker<&T::epsilon>({"epsilon", "A move shorter than this, in pixels, ends that fit", 0, 1}),
      tracker<&T::blur>({"blur", "Sigma of the blur before tracking, in pixels", 0, 1.5}),
      tracker<&T::backward_limit>(
          {"backward_limit", "Pixels a slow point may miss by when tracked back; 0 is no limit", 0,
           100}),
      tracker<&T::anchors>({"anchors", "Measure each point against its stored look"}),
      tracker<&T::patience>(
          {"patience", "Frames for which a lost point is looked for", 0, 1'000'000}),
      tracker<&T::channel>({"channel",
                            "What to track in a colour picture",
                            0,
                            0,
                            {"luma", "red", "green", "blue", "auto"}}),
      overlay<&O::colour>(
          {"colour", "What colours the points", 0, 0, {"direction", "speed", "id"}}),
      overlay<&O::trail>({"trail", "Frames that a trail reaches back; -1 is automatic", -1, 300}),
      overlay<&O::point_size>({"point_size", "Radius of a point in pixels; 0 is automatic", 0, 50}),
      member<&Settings::caption>({"caption", "Write frame, time and point count on the video"}),
  };
  return kTable;
}

void set(Settings& settings, std::string_view key, const Setting::Value& value) {
  const auto table = all_settings();
  const auto setting = std::ranges::find(table, key, &Setting::key);
  if (setting == table.end()) {
    std::vector<std::string_view> keys;
    for (const Setting& known : table) keys.push_back(known.key);
    fail<UsageError>("there is no option '{}'; the options are {}", key, fmt::join(keys, ", "));
  }
  setting->set(*setting, settings, value);
}

void validate(const Settings& settings) {
  Settings copy;
  for (const Setting& setting : all_settings())
    setting.set(setting, copy, setting.get(setting, settings));
  number_in_range({"max_added_points", "", 0, kMaxPoints},
                  std::int64_t{settings.tracker.max_added_points}, true);
  if (settings.tracker.first_id < 0 || settings.tracker.first_id > kMaxId + 1) {
    fail<UsageError>("first_id must be from 0 to {}", kMaxId + 1);
  }
}

}  // namespace flowtrack
