// The 32-lane machine that the per-point algorithms are written for.
//
// On the GPU it is a warp, and a Float is one float in each thread. On the CPU a Float is 32 floats
// in vector registers, or in an array for the scalar reference. A lanes type `L` offers:
//
//   Float, Int, Mask           with the usual operators; a scalar converts to all lanes
//   fma, min, max, floor, sqrt, select, to_int, to_float
//   index()                    the lane's number, as a Float
//   load(p), store(v, p)       element `lane` of p
//   load_pixels(p, stride)     16 pixels from p on and the 16 below them, as Floats
//   byte(word, i)              byte i of an Int, as a Float; bits and from_bits reinterpret
//   dot(a, b, sum)             sum + the products of two Ints' four bytes
//   gather(p, i)               element i of an array of floats
//   gather(plane, x, y)        the pixel there, as a Float
//   gather_rows<R, W>(plane, x, y)   R rows of W words, each of four pixels, from (x, y) on
//   any(mask), argmax(v)       over the lanes; v is not negative, and the first lane wins a tie
//   read(v, lane)              that lane's value
//   sum(array<Float, N>)       adds lane i + 16 to lane i, then i + 8, 4, 2 and 1. The fixed
//                              order makes float sums the same on every device
//   first(), kStride           a loop `for (i = first(); i < n; i += kStride)` shares out integer
//   total(int), maximum(Key)   work, whose order is free; these two combine the shares
//   once(f)                    calls f in one lane, after all lanes have read what it will write
//   Window                     see lucas_kanade.hpp
//
// Control flow is the same in all lanes.
#pragma once

#include "kernels/image/pyramid.hpp"

namespace flowtrack::kernels {

inline constexpr int kLanes = 32;

/// A float for each lane, in memory.
using PerLane = std::array<float, kLanes>;

/// A Vec2 in each lane.
template <class L>
struct Vectors {
  using Float = typename L::Float;
  Float x;
  Float y;

  [[nodiscard]] FT_INLINE Vec2 read(int lane) const { return {L::read(x, lane), L::read(y, lane)}; }
  [[nodiscard]] FT_INLINE Float squared_distance(const Float& to_x, const Float& to_y) const {
    return L::fma(x - to_x, x - to_x, (y - to_y) * (y - to_y));
  }
  [[nodiscard]] FT_INLINE Float squared_distance(Vec2 to) const {
    return squared_distance(to.x, to.y);
  }
};

/// Each lane's column and row, when they stand `columns` abreast.
template <class L>
FT_INLINE Vectors<L> lane_grid(int columns) {
  const auto row = L::floor((L::index() + 0.5F) * (1 / static_cast<float>(columns)));
  return {L::fma(row, static_cast<float>(-columns), L::index()), row};
}

/// A weight that is a quarter at `width`, and has long tails.
template <class L, class Float = typename L::Float>
FT_INLINE Float bell(const Float& squared_distance, float width) {
  return 1.0F / square(L::fma(squared_distance, 1 / square(width), 1.0F));
}

template <class L, class Float = typename L::Float>
FT_INLINE Float clamp_lanes(const Float& value, float low, float high) {
  return L::min(L::max(value, low), high);
}

template <class L, class Float = typename L::Float>
FT_INLINE Float abs_lanes(const Float& value) {
  return L::from_bits(L::bits(value) & 0x7FFFFFFF);
}

template <class L, class Float = typename L::Float>
FT_INLINE Float round_lanes(const Float& value) {
  return L::floor(value + 0.5F);
}

/// 1 / x to an eighth, for x of 1 or more, by negating the exponent. That is enough for a weight,
/// and an exact division would cost the GPU ten instructions and a branch.
template <class L>
FT_INLINE typename L::Float rough_reciprocal(const typename L::Float& x) {
  return L::from_bits(typename L::Int{0x7F000000} - L::bits(x));
}

template <class Float>
struct Interpolated {
  Float gray;
  Float slope_x;
  Float slope_y;
};

/// The Catmull-Rom spline's weights for the pixels at -1, 0, 1 and 2, to give the value at `t`.
template <class L, class Float = typename L::Float>
FT_INLINE std::array<Float, 4> cubic_weights(const Float& t) {
  const Float bow = L::fma(t, 0.5F, -0.5F) * t;
  const Float after = bow * t;
  const Float next = L::fma(after, -3.0F, t + bow);
  return {bow - after, L::fma(after, 3.0F, L::fma(bow, -2.0F, 1.0F - t)), next, after};
}

/// Bicubic, because bilinear's blur would shift an asymmetric pattern by a few hundredths of a
/// pixel. The slopes are central differences, blended linearly. (x, y) must lie within the margin.
template <class L, class Float = typename L::Float>
FT_INLINE Interpolated<Float> bicubic(const Plane& plane, const Float& x, const Float& y) {
  const Float left = L::floor(x);
  const Float top = L::floor(y);
  const Float u = x - left;
  const Float v = y - top;
  const auto across = cubic_weights<L>(u);
  const auto down = cubic_weights<L>(v);
  const auto words = L::template gather_rows<4>(plane, L::to_int(left) - 1, L::to_int(top) - 1);
  const auto slope = [](const std::array<Float, 4>& p, const Float& t) {
    return L::fma(t, p[3] - p[1] - (p[2] - p[0]), p[2] - p[0]);
  };
  const auto blend = [](const std::array<Float, 4>& p, const std::array<Float, 4>& w) {
    return L::fma(p[3], w[3], L::fma(p[2], w[2], L::fma(p[1], w[1], p[0] * w[0])));
  };
  const auto row = [&](int r) {
    return std::array<Float, 4>{L::byte(words[r], 0), L::byte(words[r], 1), L::byte(words[r], 2),
                                L::byte(words[r], 3)};
  };
  const std::array<Float, 4> column{blend(row(0), across), blend(row(1), across),
                                    blend(row(2), across), blend(row(3), across)};
  const Float upper = slope(row(1), u);
  return {blend(column, down), L::fma(v, slope(row(2), u) - upper, upper) * 0.5F,
          slope(column, v) * 0.5F};
}

/// A third of the cost, where hundredths of a pixel do not matter.
template <class L, class Float = typename L::Float>
FT_INLINE Interpolated<Float> bilinear(const Plane& plane, const Float& x, const Float& y) {
  const Float left = L::floor(x);
  const Float top = L::floor(y);
  const auto words = L::template gather_rows<2>(plane, L::to_int(left), L::to_int(top));
  const Float upper_slope = L::byte(words[0], 1) - L::byte(words[0], 0);
  const Float lower_slope = L::byte(words[1], 1) - L::byte(words[1], 0);
  const Float upper = L::fma(x - left, upper_slope, L::byte(words[0], 0));
  const Float slope_y = L::fma(x - left, lower_slope, L::byte(words[1], 0)) - upper;
  return {L::fma(y - top, slope_y, upper), L::fma(y - top, lower_slope - upper_slope, upper_slope),
          slope_y};
}

}  // namespace flowtrack::kernels
