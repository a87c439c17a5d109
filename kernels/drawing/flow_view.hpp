// Dense flow as colours and as arrows.
#pragma once

#include "kernels/dense/field.hpp"
#include "kernels/drawing/ink.hpp"

namespace flowtrack::kernels {

/// Ink's colours for the vectors up to full scale, in a square table.
struct FlowWheel {
  static constexpr int kRadius = 127;
  static constexpr int kSide = 2 * kRadius + 1;
  const unsigned* colours;

  /// Beyond full scale a vector keeps its direction.
  [[nodiscard]] FT_INLINE unsigned colour_of(Vec2 vector, float scale) const {
    const float to_table = kRadius / larger(scale, larger(std::abs(vector.x), std::abs(vector.y)));
    return colours[static_cast<int>(to_table * vector.y + kRadius + 0.5F) * kSide +
                   static_cast<int>(to_table * vector.x + kRadius + 0.5F)];
  }
};

/// Each pixel's vector, and the wheel itself as a legend.
struct PaintFlow {
  Field<const Vec2> flow;  ///< without values, nothing moves
  FlowWheel wheel;
  float full_scale;
  Vec2 legend;
  float legend_radius;
  Yuv picture;

  [[nodiscard]] FT_INLINE int columns() const { return flow.width; }
  [[nodiscard]] FT_INLINE int count() const { return flow.height; }

  FT_INLINE void operator()(int x, int y) const {
    constexpr float kRim = 40;
    const Vec2 offset = as_vec2(x, y) - legend;
    unsigned colour = wheel.colour_of(flow.values != nullptr ? flow.at(x, y) : Vec2{}, full_scale);
    unsigned luma = colour >> 16;
    if (legend_radius > 0 && within(offset, {}, 1.1F * legend_radius + 1)) {
      const float beyond = length(offset) - legend_radius;
      if (beyond <= 0) colour = wheel.colour_of(offset, legend_radius);
      luma = nearest_int(mix(static_cast<float>(colour >> 16), kRim,
                             Ink::coverage({beyond, 0}, 0.5F + legend_radius / 80)));
    }
    *picture.luma.at(x, y) = static_cast<std::uint8_t>(luma);
    if (x % 2 != 0 || y % 2 != 0) return;
    *picture.cb.at(x / 2 * picture.chroma_step, y / 2) = static_cast<std::uint8_t>(colour >> 8);
    *picture.cr.at(x / 2 * picture.chroma_step, y / 2) = static_cast<std::uint8_t>(colour);
  }
};

/// One item per arrow of a grid. They have their true length, so the heads are on what has moved.
struct InkArrows {
  Field<const Vec2> flow;
  Ink ink;
  int pitch;
  unsigned colour;

  [[nodiscard]] FT_INLINE int along(int side) const { return divide_up(side - pitch / 2, pitch); }
  [[nodiscard]] FT_INLINE int count() const { return along(flow.width) * along(flow.height); }

  FT_INLINE void operator()(int item) const {
    const int x = item % along(flow.width) * pitch + pitch / 2;
    const int y = item / along(flow.width) * pitch + pitch / 2;
    const Vec2 motion = flow.at(x, y);
    const Vec2 tip = as_vec2(x, y) + motion;
    const float half_width = 0.5F + static_cast<float>(pitch) / 70;
    const auto stroke = [&](Vec2 from) { ink.segment(from, tip, half_width, 1, colour, 1); };
    // What stands still gets a dot.
    stroke(within(motion, {}, 0.1F) ? tip - Vec2{0.1F, 0} : as_vec2(x, y));
    const Vec2 back =
        smaller(0.32F, 0.14F * static_cast<float>(pitch) / larger(length(motion), 1.0F)) * motion;
    stroke(tip - back + Vec2{back.y, -back.x});
    stroke(tip - back - Vec2{back.y, -back.x});
  }
};

}  // namespace flowtrack::kernels
