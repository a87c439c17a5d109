#include "core/option_values.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace flowtrack {
namespace {

std::optional<double> number_in(const OptionValue& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return {};
}

[[noreturn]] void refuse(std::string_view name, std::string_view allowed, const OptionValue& value,
                         bool has_right_type) {
  const std::string message = fmt::format("{} must be {}, not {}", name, allowed,
                                          std::holds_alternative<std::string>(value)
                                              ? fmt::format("the text '{}'", to_string(value))
                                              : to_string(value));
  if (has_right_type) throw UsageError{message};
  throw OptionTypeError{message};
}

}  // namespace

double to_bounded(std::string_view name, const OptionValue& value, double min, double max,
                  Option::Form form) {
  using Form = Option::Form;
  const double number = number_in(value).value_or(NAN);
  if (number >= min && number <= max && (form == Form::real || number == std::floor(number)) &&
      (form != Form::odd || std::fmod(number, 2) != 0))
    return number;
  const char* kind = form == Form::odd ? "an odd" : form == Form::whole ? "a whole" : "a";
  refuse(name, fmt::format("{} number from {} to {}", kind, min, max), value,
         number_in(value).has_value());
}

double to_rate(std::string_view name, const OptionValue& value) {
  constexpr double kSlowest = 1e-6;
  constexpr double kFastest = 1e6;  // `time` has six decimals
  if (number_in(value) == 0) return 0;
  double rate = number_in(value).value_or(NAN);
  const auto* text = std::get_if<std::string>(&value);
  if (const auto parts = split(text != nullptr ? *text : "", '/');
      text != nullptr && parts.size() <= 2) {
    rate = to_number(parts[0]).value_or(NAN) /
           (parts.size() == 1 ? 1 : to_number(parts[1]).value_or(NAN));
  }
  if (rate >= kSlowest && rate <= kFastest) return rate;
  refuse(name, fmt::format("like 29.97 or 30000/1001, from {:f} to {}", kSlowest, kFastest), value,
         text != nullptr || number_in(value));
}

Size to_size(std::string_view name, const OptionValue& value) {
  constexpr int kLeastSide = 16;
  std::vector<int> sides;
  for (const std::string& part : split(lower_case(to_string(value)), 'x')) {
    const double side = to_number(part).value_or(0);
    sides.push_back(side >= kLeastSide && side <= kMaxFrameSide ? static_cast<int>(side) : 0);
  }
  if (sides.size() == 2 && sides[0] > 0 && sides[1] > 0) return {sides[0], sides[1]};
  refuse(name, fmt::format("like 1280x720, with sides from {} to {}", kLeastSide, kMaxFrameSide),
         value, std::holds_alternative<std::string>(value));
}

Scale to_scale(std::string_view name, const OptionValue& value) {
  constexpr std::string_view kExample =
      "like 100,400,340,400=1.5m: two places, and how far apart they are";
  const std::vector<std::string> sides = split(to_string(value), '=');
  const std::vector<float> places = to_numbers(sides[0]);
  double length = 0;
  const std::string& real = sides.back();
  const std::string_view unit =
      trim({std::from_chars(real.data(), real.data() + real.size(), length).ptr,
            real.data() + real.size()});
  // What follows the 1 of 1,5m or 1/2m is no unit.
  if (sides.size() != 2 || places.size() != 4 || unit.size() == real.size() ||
      unit.find_first_of("0123456789,./") != std::string_view::npos)
    refuse(name, kExample, value, std::holds_alternative<std::string>(value));
  Scale scale{{places[0], places[1]}, {places[2], places[3]}, length, std::string{unit}};
  if (scale.from == scale.to || !(length > 0) || std::isinf(length))
    fail<UsageError>("{} {} has no length; give two different places, and a distance above 0", name,
                     trim(to_string(value)));
  return scale;
}

int to_choice(std::string_view name, const OptionValue& value,
              std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, lower_case(to_string(value)));
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  refuse(name, fmt::format("one of {}", fmt::join(choices, ", ")), value,
         std::holds_alternative<std::string>(value));
}

OptionValue number_or_text(const std::string& text) {
  if (const auto number = to_number(text)) return *number;
  return text;
}

std::string to_string(const OptionValue& value) {
  return std::visit(
      []<class T>(const T& given) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "nothing";
        } else {
          return fmt::to_string(given);
        }
      },
      value);
}

}  // namespace flowtrack
