// One picture put into a quad of another.
#pragma once

#include "kernels/image/resample.hpp"

namespace flowtrack::kernels {

/// For the samples of one plane within `area`.
struct Paste {
  Plane to;
  int step;  ///< bytes between its samples
  Rect area;
  Homography to_unit;  ///< from them, so that the quad is the unit square
  Vec2 steepness;      ///< of its edges, in that square
  Sampler level;       ///< already multiplied by the opacity
  Sampler opacity;     ///< without a plane, it is opaque

  [[nodiscard]] FT_INLINE int count() const { return area.bottom - area.top; }
  [[nodiscard]] FT_INLINE int columns() const { return area.right - area.left; }

  FT_INLINE void operator()(int column, int row) const {
    const int x = area.left + column;
    const int y = area.top + row;
    const Vec2 place = to_unit(as_vec2(x, y));
    const auto inside = [](float along, float slope) {
      return clamp(smaller(along, 1 - along) * slope + 0.5F, 0.0F, 1.0F);
    };
    const float cover = inside(place.x, steepness.x) * inside(place.y, steepness.y);
    if (!(cover > 0)) return;
    const float hidden = opacity.plane.origin != nullptr ? cover * opacity(x, y) / 255 : cover;
    std::uint8_t& value = *to.at(x * step, y);
    value = static_cast<std::uint8_t>(
        smaller((1 - hidden) * value + cover * level(x, y) + 0.5F, 255.0F));
  }
};

}  // namespace flowtrack::kernels
