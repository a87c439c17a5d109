// Checking what users give for an option. Each throws a UsageError that calls it `name`.
#pragma once

#include "core/option_table.hpp"

namespace flowtrack {

/// Text counts as no number.
double to_bounded(std::string_view name, const OptionValue& value, double min, double max,
                  Option::Form form);

/// Frames a second: a number, 0 for none, or text such as 30000/1001.
double to_rate(std::string_view name, const OptionValue& value);

/// WIDTHxHEIGHT.
Size to_size(std::string_view name, const OptionValue& value);

/// X1,Y1,X2,Y2=LENGTH, and perhaps a unit.
Scale to_scale(std::string_view name, const OptionValue& value);

/// Its position among `choices`, in any letter case.
int to_choice(std::string_view name, const OptionValue& value,
              std::span<const std::string_view> choices);

/// A number if that is what `text` holds.
OptionValue number_or_text(const std::string& text);

/// For messages and help.
std::string to_string(const OptionValue& value);

}  // namespace flowtrack
