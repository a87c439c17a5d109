// The user's points. docs/formats.md describes the file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "flowtrack/frame.hpp"

namespace flowtrack {

struct PickedPoint {
  std::int64_t frame = 0;
  std::int64_t id = 0;
  Vec2 position;
  int line = 0;  ///< of the file

  bool operator==(const PickedPoint&) const = default;
};

struct PickedPoints {
  std::string source;               ///< for messages
  std::vector<PickedPoint> points;  ///< in order of frame, then id

  /// Throws, naming the line, for a point outside the picture.
  void check_inside(int width, int height) const;
};

/// Throws an Error that names the line and the cause.
PickedPoints parse_points(std::string_view text, const std::string& source);
PickedPoints read_points(const std::filesystem::path& file);

}  // namespace flowtrack
