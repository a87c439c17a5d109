// Things that are followed as a whole.
//
//   flowtrack::run("street.mp4", {.outputs = {.objects = "car.csv"},
//                                 .tracker = {.max_points = 0},
//                                 .objects = {{.corners = flowtrack::box(310, 120, 90, 60)}}});
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "flowtrack/frame.hpp"

namespace flowtrack {

inline constexpr int kMaxObjects = 64;

/// Clockwise from the top left. They may be outside the picture, but not their centre.
using Corners = std::array<Vec2, 4>;

constexpr Corners box(float x, float y, float width, float height) {
  return {{{x, y}, {x + width, y}, {x + width, y + height}, {x, y + height}}};
}

enum class Shape : std::uint8_t {
  box,   ///< upright, around a thing of any shape, which may bend
  quad,  ///< a flat surface
};

/// Starts the object `id` in that frame, or corrects it there. Each object needs its own.
struct AddedObject {
  std::int64_t frame = 0;
  std::int64_t id = 0;
  Shape shape = Shape::box;
  Corners corners{};
  std::string name{};   ///< for the overlay, the plot and messages
  std::string given{};  ///< as the user wrote it, for messages
};

/// An object that is visible in a frame. A lost one has no TrackedObject.
struct TrackedObject {
  std::int64_t id = 0;
  Vec2 position;  ///< where its diagonals cross
  Vec2 velocity;  ///< as a Track's
  Corners corners{};
  float quality = 0;  ///< 0 to 1: how much of it is seen, and as it was

  bool operator==(const TrackedObject&) const = default;
};

}  // namespace flowtrack
