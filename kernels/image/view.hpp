// The part of a picture that shows the scene, without black bars or a round border.
#pragma once

#include "kernels/common/lanes.hpp"

namespace flowtrack::kernels {

/// A rectangle of pixel centres, cut by a circle.
struct Aperture {
  static constexpr float kNoCircle = 1e6F;
  Vec2 low;
  Vec2 high;
  Vec2 centre;
  float radius = kNoCircle;

  /// The edge lies half a pixel beyond the outer pixels' centres. False for NaN.
  [[nodiscard]] FT_INLINE bool contains(Vec2 p, float slack = 0) const {
    const float reach = 0.5F + slack;
    return p.x >= low.x - reach && p.x <= high.x + reach && p.y >= low.y - reach &&
           p.y <= high.y + reach && within(p, centre, radius + reach);
  }

  template <class L, class Float = typename L::Float>
  [[nodiscard]] FT_INLINE typename L::Mask covers(const Float& x, const Float& y,
                                                  float slack = 0) const {
    return (x >= low.x - slack) & (x <= high.x + slack) & (y >= low.y - slack) &
           (y <= high.y + slack) &
           (Vectors<L>{x, y}.squared_distance(centre) <= square(radius + slack));
  }

  /// In the pixels of a pyramid level, less those into which a border has been blurred.
  [[nodiscard]] FT_INLINE Aperture on_level(int level) const {
    constexpr float kBlurred = 2;
    const float scale = level_scale(level);
    const Vec2 inset{low.x > 0 ? kBlurred : 0, low.y > 0 ? kBlurred : 0};
    return {scale * low + inset, scale * high - inset, scale * centre, scale * radius - kBlurred};
  }
};

FT_INLINE Aperture whole_picture(const Plane& plane) {
  return {{}, as_vec2(plane.width - 1, plane.height - 1)};
}

/// A pyramid level, and what of it can be believed.
struct View {
  FT_INLINE View(const Pyramid& pyramid, const Aperture& whole, int level)
      : plane{pyramid.level[level]}, aperture{whole.on_level(level)}, scale{level_scale(level)} {}

  const Plane& plane;
  Aperture aperture;
  float scale;  ///< from pixels of the full size to its own
};

}  // namespace flowtrack::kernels
