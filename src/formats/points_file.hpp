// The user's points. docs/formats.md describes the file.
#pragma once

#include "flowtrack/run_options.hpp"

namespace flowtrack {

/// By frame, then id. Throws if a point has two places in one frame.
AddedPoints in_order(AddedPoints added);

/// Throws an Error that names the line and the cause.
AddedPoints parse_points(std::string_view text, const std::string& source);

/// Where the user wrote `point`, for messages.
std::string where_given(const AddedPoints& added, const AddedPoint& point);

/// Throws, naming where it was given, for a point outside the picture.
void check_inside(const AddedPoints& added, int width, int height);

}  // namespace flowtrack
