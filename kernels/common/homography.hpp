// Perspective maps, and the four corners that fix one.
#pragma once

#include "kernels/common/geometry.hpp"

namespace flowtrack::kernels {

/// Where the unit square's corners go, clockwise from its top left.
using Quad = std::array<Vec2, 4>;

FT_INLINE float cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }

/// Row by row. The identity by default.
struct Homography {
  std::array<float, 9> m{1, 0, 0, 0, 1, 0, 0, 0, 1};

  FT_INLINE Vec2 operator()(Vec2 p) const {
    const auto row = [&](int first) {
      return std::fma(m[first], p.x, std::fma(m[first + 1], p.y, m[first + 2]));
    };
    return 1 / row(6) * Vec2{row(0), row(3)};
  }
};

/// `b` comes first.
inline Homography operator*(const Homography& a, const Homography& b) {
  Homography product{{}};
  for (int i = 0; i < 9; ++i) {
    for (int k = 0; k < 3; ++k) product.m[i] += a.m[i / 3 * 3 + k] * b.m[3 * k + i % 3];
  }
  return product;
}

/// The adjugate, as a homography's scale is free.
inline Homography inverted(const Homography& h) {
  const auto at = [&](int row, int column) { return double{h.m[row % 3 * 3 + column % 3]}; };
  Homography result;
  for (int i = 0; i < 9; ++i) {
    const int row = i % 3 + 1;
    const int column = i / 3 + 1;
    result.m[i] = static_cast<float>(at(row, column) * at(row + 1, column + 1) -
                                     at(row, column + 1) * at(row + 1, column));
  }
  return result;
}

inline Homography scale_and_shift(Vec2 scale, Vec2 shift = {}) {
  return {{scale.x, 0, shift.x, 0, scale.y, shift.y, 0, 0, 1}};
}

/// From the pixels of a picture of that size to the unit square, edge to edge.
inline Homography onto_unit_square(int width, int height) {
  const Vec2 pixel{1 / static_cast<float>(width), 1 / static_cast<float>(height)};
  return scale_and_shift(pixel, 0.5F * pixel);
}

/// From the unit square, after Heckbert, "Fundamentals of Texture Mapping and Image Warping"
/// (1989).
inline Homography onto(const Quad& corners) {
  const auto& [a, b, c, d] = corners;
  const Vec2 skew = (a - b) + (c - d);
  const float g = cross(skew, d - c) / cross(b - c, d - c);
  const float h = cross(b - c, skew) / cross(b - c, d - c);
  const Vec2 across = b - a + g * b;
  const Vec2 down = d - a + h * d;
  return {{across.x, down.x, a.x, across.y, down.y, a.y, g, h, 1}};
}

/// Of the unit square, grown by `margin` on each side.
inline Quad corners_of(const Homography& h, float margin = 0) {
  const float low = -margin;
  const float high = 1 + margin;
  return {h({low, low}), h({high, low}), h({high, high}), h({low, high})};
}

inline Vec2 centre_of(const Quad& corners) { return onto(corners)({0.5F, 0.5F}); }

/// The longer of each two opposite sides.
inline Vec2 sides_of(const Quad& corners) {
  const auto& [a, b, c, d] = corners;
  return {larger(length(b - a), length(c - d)), larger(length(d - a), length(c - b))};
}

inline float area_of(const Quad& corners) {
  return std::abs(cross(corners[2] - corners[0], corners[3] - corners[1])) / 2;
}

inline Quad operator+(Quad corners, Vec2 shift) {
  for (Vec2& corner : corners) corner = corner + shift;
  return corners;
}

/// 1 if they turn clockwise at every corner, -1 if the other way, and otherwise 0.
inline int winding_of(const Quad& corners) {
  int sum = 0;
  for (int i = 0; i < 4; ++i) {
    const Vec2 next = corners[(i + 1) % 4];
    const float turn = cross(next - corners[i], corners[(i + 2) % 4] - next);
    sum += static_cast<int>(turn > 0) - static_cast<int>(turn < 0);
  }
  return sum / 4;
}

}  // namespace flowtrack::kernels
