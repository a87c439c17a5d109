// Making decoded pictures 8-bit, progressive and upright.
#pragma once

#include "kernels/image/pyramid.hpp"

namespace flowtrack::kernels {

/// A plane of 16-bit words, of which `spare_bits` at the top are unused.
struct DeepPlane {
  Plane bytes;  ///< its width is in words
  int spare_bits = 0;

  /// Spread over all 16 bits.
  [[nodiscard]] FT_INLINE std::uint16_t at(int x, int y) const {
    return static_cast<std::uint16_t>(reinterpret_cast<const std::uint16_t*>(bytes.at(0, y))[x]
                                      << spare_bits);
  }
};

struct Narrow {
  DeepPlane from;
  Plane to;
  float gain;
  float bias;

  [[nodiscard]] FT_INLINE int columns() const { return to.width; }
  [[nodiscard]] FT_INLINE int count() const { return to.height; }

  FT_INLINE void operator()(int x, int y) const {
    const auto level = static_cast<int>(gain * static_cast<float>(from.at(x, y)) + bias);
    to.at(0, y)[x] = static_cast<std::uint8_t>(clamp(level, 0, 255));
  }
};

/// Keeps a frame's first field. The lines between are what the second fields before and after it
/// show, where nothing moves, and otherwise what the lines around them suggest.
struct Deinterlace {
  Plane now;
  Plane before;
  Plane to;
  int first_field;  ///< the parity of its lines
  int doubt;        ///< gray levels of change to assume everywhere: 255 if there is no `before`

  [[nodiscard]] FT_INLINE int columns() const { return to.width; }
  [[nodiscard]] FT_INLINE int count() const { return to.height; }

  FT_INLINE void operator()(int x, int y) const {
    const int above = y > 0 ? y - 1 : y + 1;
    const int below = y + 1 < now.height ? y + 1 : y - 1;
    const auto at = [=](const Plane& plane, int row) { return int{plane.at(0, row)[x]}; };
    const auto change_in = [&](int row) { return std::abs(at(now, row) - at(before, row)); };
    const int outer = at(now, y >= 3 ? y - 3 : above) + at(now, y + 3 < now.height ? y + 3 : below);
    const int cubic = (9 * (at(now, above) + at(now, below)) - outer + 8) >> 4;
    const int mean = (at(now, y) + at(before, y) + 1) >> 1;
    const int change = doubt + larger(change_in(y), change_in(above) + change_in(below));
    const int guess = clamp(clamp(cubic, mean - change, mean + change), 0, 255);
    const int is_kept = (y + first_field + 1) % 2;
    to.at(0, y)[x] = static_cast<std::uint8_t>(guess + is_kept * (at(now, y) - guess));
  }
};

/// Turns and mirrors a plane whose pixels have `Bytes` bytes.
template <int Bytes>
struct Turn {
  const std::uint8_t* corner;  ///< the pixel that becomes the top left one
  int right;                   ///< bytes from one to the pixel that comes to its right
  int down;
  Plane to;

  [[nodiscard]] FT_INLINE int columns() const { return to.width; }
  [[nodiscard]] FT_INLINE int count() const { return to.height; }

  FT_INLINE void operator()(int x, int y) const {
    for (int i = 0; i < Bytes; ++i) to.at(0, y)[Bytes * x + i] = corner[x * right + y * down + i];
  }
};

}  // namespace flowtrack::kernels
