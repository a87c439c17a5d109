// The user's points. docs/formats.md describes the file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "flowtrack/frame.hpp"

namespace flowtrack {

struct AddedPoint {
  std::int64_t frame = 0;
  std::int64_t id = 0;
  Vec2 position;
  int line = 0;  ///< of the file, or its index in an array

  bool operator==(const AddedPoint&) const = default;
};

struct AddedPoints {
  std::string source;              ///< the file; empty for an array
  std::vector<AddedPoint> points;  ///< in order of frame, then id

  /// Where the user wrote `point`, for messages.
  [[nodiscard]] std::string origin(const AddedPoint& point) const;
  /// Throws, naming the origin, for a point outside the picture.
  void check_inside(int width, int height) const;
};

/// Throws an Error that names the line and the cause.
AddedPoints parse_points(std::string_view text, const std::string& source);
AddedPoints read_points(const std::filesystem::path& file);

}  // namespace flowtrack
