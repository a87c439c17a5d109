// Positions, speeds and accelerations in real units.
//
//   const flowtrack::Scale metre{{100, 400}, {340, 400}, 1, "m"};
//   for (const auto& row : flowtrack::measure(tracks, report.height, {metre})) use(row.speed);
#pragma once

#include <string>
#include <vector>

#include "flowtrack/tracks.hpp"

namespace flowtrack {

/// Two places in the picture, and how far apart they really are. The default leaves lengths in
/// pixels.
struct Scale {
  Vec2 from;
  Vec2 to{0, 1};
  double length = 1;
  std::string unit = "px";  ///< only for labels

  bool operator==(const Scale&) const = default;
};

struct MeasureOptions {
  Scale scale{};
  /// Derivatives are those of a parabola through up to so many frames on either side: as many as
  /// the motion follows one for.
  int smoothing = 8;

  bool operator==(const MeasureOptions&) const = default;
};

enum class Subject : std::uint8_t { point, object };

constexpr std::string_view name(Subject kind) {
  return kind == Subject::point ? "point" : "object";
}

/// From the picture's bottom left corner, with y up. A derivative is NaN where the subject has too
/// few rows on both sides: one for velocity, two for acceleration.
struct Measure {
  std::int64_t frame = 0;
  double time = 0;
  Subject kind = Subject::point;
  std::int64_t id = 0;
  double x = 0;
  double y = 0;
  double vx = 0;
  double vy = 0;
  double ax = 0;
  double ay = 0;
  double speed = 0;
};

/// Of the added points and the objects, in order of frame. `height` and `sample_aspect` are the
/// picture's, as in Report. Throws UsageError for an option out of range.
std::vector<Measure> measure(const Tracks& tracks, int height, const MeasureOptions& options = {},
                             double sample_aspect = 1);

}  // namespace flowtrack
