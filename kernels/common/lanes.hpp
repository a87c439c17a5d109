// The 32-lane machine that the per-point algorithms are written for.
//
// On the GPU it is a warp, and a Float is one float in each thread. On the CPU a Float is 32 floats
// in vector registers, or in an array for the scalar reference. A lanes type `L` offers:
//
//   Float, Int, Mask           with the usual operators; a scalar converts to all lanes
//   fma, min, max, floor, select, to_int, to_float
//   index()                    the lane's number, as a Float
//   load(p), store(v, p)       element `lane` of p; load_pixels(p) does so for bytes
//   pixel_pair(p, offset)      the bytes at p[offset] and p[offset + 1]
//   sum(array<Float, N>)       adds lane i + 16 to lane i, then i + 8, 4, 2 and 1. The fixed
//                              order makes float sums the same on every device
//   first(), kStride           a loop `for (i = first(); i < n; i += kStride)` shares out integer
//   total(int), maximum(Key)   work, whose order is free; these two combine the shares
//   once(f)                    calls f in one lane, after all lanes have read what it will write
//   Window<photometric>        see lucas_kanade.hpp
//
// Control flow is the same in all lanes.
#pragma once

#include "kernels/common/pyramid.hpp"

namespace flowtrack::kernels {

inline constexpr int kLanes = 32;

template <class Int>
struct PixelPair {
  Int left;
  Int right;
};

/// Whether (x, y) has four pixels of `plane` around it.
template <class L>
FT_INLINE typename L::Mask covers(const Plane& plane, const typename L::Float& x,
                                  const typename L::Float& y) {
  return (x >= 0.0F) & (x <= static_cast<float>(plane.width - 1)) & (y >= 0.0F) &
         (y <= static_cast<float>(plane.height - 1));
}

/// Bilinear interpolation. (x, y) must lie within the plane's margin.
template <class L>
FT_INLINE typename L::Float interpolate(const Plane& plane, const typename L::Float& x,
                                        const typename L::Float& y) {
  using Float = typename L::Float;
  const Float left = L::floor(x);
  const Float top = L::floor(y);
  const typename L::Int offset = L::to_int(top) * plane.stride + L::to_int(left);
  const auto along_row = [&](const std::uint8_t* origin) {
    const auto pair = L::pixel_pair(origin, offset);
    return L::fma(x - left, L::to_float(pair.right - pair.left), L::to_float(pair.left));
  };
  const Float upper = along_row(plane.origin);
  return L::fma(y - top, along_row(plane.origin + plane.stride) - upper, upper);
}

}  // namespace flowtrack::kernels
