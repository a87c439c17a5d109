// Gray pictures at halving sizes, and the integer formulas that make them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/common/geometry.hpp"

namespace flowtrack::kernels {

/// Each level repeats its edge pixels this far out, so that no window needs a border case.
inline constexpr int kBorder = 24;
/// This much can be read around a level. Vector loads overshoot; what they find is masked.
inline constexpr int kMargin = 64;
inline constexpr int kMaxLevels = 10;

/// An 8-bit picture. As a pyramid level, its rows are 64-byte aligned and it has margins.
struct Plane {
  std::uint8_t* origin = nullptr;
  int stride = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] FT_INLINE std::uint8_t* at(int x, int y) const { return origin + (y * stride + x); }

  /// The picture's edge lies half a pixel beyond the outer pixels' centres. False for NaN.
  [[nodiscard]] FT_INLINE bool contains(Vec2 p, float slack = 0) const {
    const float reach = 0.5F + slack;
    return p.x >= -reach && p.x <= static_cast<float>(width - 1) + reach && p.y >= -reach &&
           p.y <= static_cast<float>(height - 1) + reach;
  }
};

/// Planar or interleaved 4:2:0. Chroma samples are `chroma_step` bytes apart.
struct Yuv {
  Plane luma;
  Plane cb;
  Plane cr;
  int chroma_step = 1;
};

/// The top-left of four pixels, and how far a position is towards the others.
struct Between {
  /// A position that is further outside than `slack` is moved in.
  FT_INLINE Between(const Plane& plane, Vec2 position, float slack) {
    position = {clamp(position.x, -slack, static_cast<float>(plane.width - 1) + slack),
                clamp(position.y, -slack, static_cast<float>(plane.height - 1) + slack)};
    const Vec2 corner{std::floor(position.x), std::floor(position.y)};
    pixel = plane.at(static_cast<int>(corner.x), static_cast<int>(corner.y));
    share = position - corner;
  }

  /// The gray level there, or `offset` bytes further on.
  [[nodiscard]] FT_INLINE float blend(int offset, int stride) const {
    const std::uint8_t* above = pixel + offset;
    const std::uint8_t* below = above + stride;
    return mix(mix(above[0], above[1], share.x), mix(below[0], below[1], share.x), share.y);
  }

  const std::uint8_t* pixel;
  Vec2 share;
};

FT_INLINE float bilinear(const Plane& plane, Vec2 position) {
  return Between{plane, position, 0}.blend(0, plane.stride);
}

/// Pixel (x, y) of level n + 1 lies on pixel (2x, 2y) of level n.
struct Pyramid {
  std::array<Plane, kMaxLevels> level{};
  int levels = 0;
};

/// How many levels have no side shorter than `least_side`, the full size always included.
inline int levels_down_to(int width, int height, int least_side) {
  int levels = 1;
  while (levels < kMaxLevels && smaller(width, height) >> levels >= least_side) ++levels;
  return levels;
}

FT_INLINE float level_scale(int level) { return std::bit_cast<float>((127 - level) << 23); }
FT_INLINE float level_pixel(int level) { return std::bit_cast<float>((127 + level) << 23); }

enum class Packing : std::uint8_t { gray, rgb, bgr };

/// A caller's picture: any alignment, any stride, no margin.
struct Source {
  const std::uint8_t* pixels = nullptr;
  std::ptrdiff_t stride = 0;
  Packing packing = Packing::gray;

  /// BT.601 luma in 15 fraction bits, as OpenCV's cvtColor computes it.
  [[nodiscard]] FT_INLINE int gray(int x, int y) const {
    const std::uint8_t* row = pixels + y * stride;
    if (packing == Packing::gray) return row[x];
    const std::uint8_t* pixel = row + std::ptrdiff_t{3} * x;
    const int red = pixel[packing == Packing::rgb ? 0 : 2];
    const int blue = pixel[packing == Packing::rgb ? 2 : 0];
    return (9798 * red + 19235 * pixel[1] + 3735 * blue + (1 << 14)) >> 15;
  }
};

/// A symmetric five-tap filter whose taps sum to 2^kBits, applied along both axes and rounded once.
struct Filter {
  static constexpr int kBits = 7;
  int centre = 1 << kBits;
  int inner = 0;
  int outer = 0;

  [[nodiscard]] FT_INLINE constexpr bool is_identity() const { return centre == 1 << kBits; }
  [[nodiscard]] FT_INLINE constexpr int tap(int offset) const {
    return offset == 0 ? centre : square(offset) == 1 ? inner : outer;
  }
  [[nodiscard]] FT_INLINE static constexpr int round(int sum) {
    return (sum + (1 << (2 * kBits - 1))) >> (2 * kBits);
  }
};

/// The binomial filter 1 4 6 4 1, which comes before each halving.
FT_INLINE constexpr Filter halving_filter() { return {48, 32, 8}; }

inline Filter gaussian_filter(double sigma) {
  if (sigma <= 0) return {};
  const double inner = std::exp(-0.5 / (sigma * sigma));
  const double outer = std::exp(-2 / (sigma * sigma));
  const double scale = (1 << Filter::kBits) / (1 + 2 * inner + 2 * outer);
  Filter filter{.inner = static_cast<int>(std::lround(scale * inner)),
                .outer = static_cast<int>(std::lround(scale * outer))};
  filter.centre -= 2 * (filter.inner + filter.outer);
  return filter;
}

/// Sobel's derivatives are this many times the slope in gray levels per pixel.
inline constexpr int kSobelGain = 8;
inline constexpr int kMaxSobel = 4 * 255;

struct Gradient {
  int x = 0;
  int y = 0;
};

FT_INLINE Gradient sobel(const std::uint8_t* pixel, int stride) {
  const std::uint8_t* up = pixel - stride;
  const std::uint8_t* down = pixel + stride;
  return {up[1] - up[-1] + 2 * (pixel[1] - pixel[-1]) + down[1] - down[-1],
          down[-1] - up[-1] + 2 * (down[0] - up[0]) + down[1] - up[1]};
}

}  // namespace flowtrack::kernels
