// A picture seen through a homography.
#pragma once

#include <span>

#include "kernels/common/homography.hpp"
#include "kernels/image/pyramid.hpp"

namespace flowtrack::kernels {

/// Bilinear. Beyond the plane its edge is repeated, so it needs no margin. Samples are `step` bytes
/// apart.
FT_INLINE float sample(const Plane& plane, Vec2 place, int step = 1) {
  // In this order, NaN becomes 0.
  const float x = smaller(larger(0.0F, place.x), static_cast<float>(plane.width - 1));
  const float y = smaller(larger(0.0F, place.y), static_cast<float>(plane.height - 1));
  const auto column = static_cast<int>(x);
  const auto row = static_cast<int>(y);
  const std::uint8_t* above = plane.at(column * step, row);
  const std::uint8_t* below = row + 1 < plane.height ? above + plane.stride : above;
  const int next = column + 1 < plane.width ? step : 0;
  const Vec2 share = Vec2{x, y} - as_vec2(column, row);
  return mix(mix(above[0], above[next], share.x), mix(below[0], below[next], share.x), share.y);
}

/// The mean of a plane over what `map` makes of a pixel.
struct Sampler {
  Plane plane;
  int step = 1;
  Homography map;
  int taps_across = 1;
  int taps_down = 1;

  FT_INLINE float operator()(int x, int y) const {
    const Vec2 pitch{1 / static_cast<float>(taps_across), 1 / static_cast<float>(taps_down)};
    const Vec2 first = as_vec2(x, y) + 0.5F * pitch - Vec2{0.5F, 0.5F};
    float sum = 0;
    for (int j = 0; j < taps_down; ++j) {
      for (int i = 0; i < taps_across; ++i) {
        const Vec2 tap{pitch.x * static_cast<float>(i), pitch.y * static_cast<float>(j)};
        sum += sample(plane, map(first + tap), step);
      }
    }
    return sum * pitch.x * pitch.y;
  }

  [[nodiscard]] FT_INLINE std::uint8_t rounded(int x, int y) const {
    return static_cast<std::uint8_t>((*this)(x, y) + 0.5F);
  }
};

/// With the level, and the taps, that neither alias nor blur around the pixel `middle`.
inline Sampler make_sampler(std::span<const Plane> levels, const Homography& map, Vec2 middle,
                            int step = 1, int most_taps = 4) {
  constexpr float kTapPitch = 1.4F;  // pixels of the level
  const Vec2 footprint{length(map(middle + Vec2{1, 0}) - map(middle)),
                       length(map(middle + Vec2{0, 1}) - map(middle))};
  int level = 0;
  while (level + 1 < std::ssize(levels) &&
         level_pixel(level + 1) <= smaller(footprint.x, footprint.y))
    ++level;
  const float scale = level_scale(level);
  const auto taps = [&](float side) {
    return 1 +
           static_cast<int>(smaller(static_cast<float>(most_taps - 1), scale * side / kTapPitch));
  };
  return {levels[level], step, scale_and_shift({scale, scale}) * map, taps(footprint.x),
          taps(footprint.y)};
}

inline Sampler make_sampler(const Pyramid& pyramid, const Homography& map, Vec2 middle,
                            int most_taps = 4) {
  return make_sampler(std::span{pyramid.level}.first(pyramid.levels), map, middle, 1, most_taps);
}

/// From the luma's pixels to the chroma's samples of 4:2:0, which lie on its even columns and
/// between its rows.
inline Homography luma_to_chroma() { return scale_and_shift({0.5F, 0.5F}, {0, -0.25F}); }

struct Resample {
  Sampler from;
  Plane to;

  [[nodiscard]] FT_INLINE int count() const { return to.height; }
  [[nodiscard]] FT_INLINE int columns() const { return to.width; }
  FT_INLINE void operator()(int x, int y) const { *to.at(x, y) = from.rounded(x, y); }
};

}  // namespace flowtrack::kernels
