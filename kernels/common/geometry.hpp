// Points, linear maps and small linear systems.
#pragma once

#include <array>
#include <cmath>

#include "kernels/common/portable.hpp"

namespace flowtrack::kernels {

struct Vec2 {
  float x = 0;
  float y = 0;
};

FT_INLINE Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
FT_INLINE Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
FT_INLINE Vec2 operator*(float scale, Vec2 a) { return {scale * a.x, scale * a.y}; }
FT_INLINE Vec2 operator*(Vec2 a, Vec2 b) { return {a.x * b.x, a.y * b.y}; }
FT_INLINE Vec2 operator/(Vec2 a, Vec2 b) { return {a.x / b.x, a.y / b.y}; }
FT_INLINE float dot(Vec2 a, Vec2 b) { return std::fma(a.x, b.x, a.y * b.y); }
FT_INLINE float length(Vec2 a) { return std::sqrt(dot(a, a)); }
/// 1 / sqrt(x) to 0.2%, by halving the exponent and one step of Newton's method. That is enough for
/// a weight, rounds alike on every device, and takes a quarter of the time.
FT_INLINE float rough_inverse_root(float x) {
  const auto guess = std::bit_cast<float>(0x5F375A86 - (std::bit_cast<int>(x) >> 1));
  return guess * std::fma(-0.5F * x * guess, guess, 1.5F);
}
FT_INLINE Vec2 as_vec2(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }
/// False for NaN, so a computation that has diverged is never near anything.
FT_INLINE bool within(Vec2 a, Vec2 b, float distance) {
  return dot(a - b, a - b) <= square(distance);
}
FT_INLINE int nearest_int(float value) { return static_cast<int>(std::floor(value + 0.5F)); }
FT_INLINE float mix(float a, float b, float share_of_b) { return std::fma(share_of_b, b - a, a); }
FT_INLINE Vec2 mix(Vec2 a, Vec2 b, float share_of_b) { return a + share_of_b * (b - a); }

/// The direction of a non-zero vector as a share of a full turn from the x axis, to 0.001. Unlike
/// atan2, it rounds alike on every device.
FT_INLINE float turn_of(Vec2 v) {
  const float slope = smaller(std::abs(v.x), std::abs(v.y)) / larger(std::abs(v.x), std::abs(v.y));
  float turn = slope * (0.125F + 0.0435F * (1 - slope));
  if (std::abs(v.y) > std::abs(v.x)) turn = 0.25F - turn;
  if (v.x < 0) turn = 0.5F - turn;
  return v.y < 0 ? 1 - turn : turn;
}

/// A linear map, the identity by default.
struct Mat2 {
  float xx = 1;
  float xy = 0;
  float yx = 0;
  float yy = 1;
};

FT_INLINE Vec2 operator*(const Mat2& m, Vec2 v) {
  return {dot({m.xx, m.xy}, v), dot({m.yx, m.yy}, v)};
}
FT_INLINE Mat2 operator*(const Mat2& a, const Mat2& b) {
  const Vec2 left = a * Vec2{b.xx, b.yx};
  const Vec2 right = a * Vec2{b.xy, b.yy};
  return {left.x, right.x, left.y, right.y};
}
FT_INLINE Mat2 operator*(float scale, const Mat2& m) {
  return {scale * m.xx, scale * m.xy, scale * m.yx, scale * m.yy};
}
FT_INLINE Mat2 identity_plus(const Mat2& m) { return {1 + m.xx, m.xy, m.yx, 1 + m.yy}; }
FT_INLINE Mat2 mix(const Mat2& a, const Mat2& b, float share_of_b) {
  return {mix(a.xx, b.xx, share_of_b), mix(a.xy, b.xy, share_of_b), mix(a.yx, b.yx, share_of_b),
          mix(a.yy, b.yy, share_of_b)};
}
FT_INLINE float determinant(const Mat2& m) { return m.xx * m.yy - m.xy * m.yx; }
FT_INLINE Mat2 inverse(const Mat2& m) {
  const float scale = 1 / determinant(m);
  return {scale * m.yy, -scale * m.xy, -scale * m.yx, scale * m.xx};
}

/// Of the symmetric matrix [xx xy; xy yy].
FT_INLINE float smaller_eigenvalue(float xx, float xy, float yy) {
  return 0.5F * (xx + yy - std::sqrt(std::fma(xx - yy, xx - yy, 4 * xy * xy)));
}

/// Whether `m` keeps its handedness and scales no direction by more than `limit` either way.
FT_INLINE bool stretches_less_than(const Mat2& m, float limit) {
  const float xx = square(m.xx) + square(m.yx);
  const float yy = square(m.xy) + square(m.yy);
  const float least = smaller_eigenvalue(xx, m.xx * m.xy + m.yx * m.yy, yy);
  return determinant(m) > 0 && least * square(limit) > 1 && xx + yy - least < square(limit);
}

/// Half-open on the right and at the bottom.
struct Rect {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  [[nodiscard]] FT_INLINE int area() const {
    return larger(right - left, 0) * larger(bottom - top, 0);
  }
};

FT_INLINE Rect intersect(Rect a, Rect b) {
  return {larger(a.left, b.left), larger(a.top, b.top), smaller(a.right, b.right),
          smaller(a.bottom, b.bottom)};
}

/// Where element (row, column <= row) of a symmetric matrix is kept, row by row.
FT_INLINE constexpr int triangle(int row, int column) { return row * (row + 1) / 2 + column; }

/// Solves matrix * x = rhs for a positive definite matrix, by its L D L^T factors.
template <int N>
FT_INLINE std::array<float, N> solve(std::array<float, triangle(N, 0)> matrix,
                                     std::array<float, N> x) {
  std::array<float, N> inverse_diagonal{};
  FT_UNROLL
  for (int pivot = 0; pivot < N; ++pivot) {
    inverse_diagonal[pivot] = 1 / matrix[triangle(pivot, pivot)];
    FT_UNROLL
    for (int row = pivot + 1; row < N; ++row) {
      const float factor = -matrix[triangle(row, pivot)] * inverse_diagonal[pivot];
      x[row] = std::fma(factor, x[pivot], x[row]);
      FT_UNROLL
      for (int column = pivot + 1; column <= row; ++column) {
        float& element = matrix[triangle(row, column)];
        element = std::fma(factor, matrix[triangle(column, pivot)], element);
      }
    }
  }
  FT_UNROLL
  for (int row = N - 1; row >= 0; --row) {
    FT_UNROLL
    for (int below = row + 1; below < N; ++below) {
      x[row] = std::fma(-matrix[triangle(below, row)], x[below], x[row]);
    }
    x[row] *= inverse_diagonal[row];
  }
  return x;
}

}  // namespace flowtrack::kernels
