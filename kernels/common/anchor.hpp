// Anchors: stored looks of a point.
//
// Measuring against the same pixels every time is what stops errors from adding up to drift.
#pragma once

#include "kernels/common/lanes.hpp"

namespace flowtrack::kernels {

inline constexpr int kAnchorSteps = 12;  ///< samples per lane
inline constexpr int kCoreSteps = 2;
inline constexpr int kAnchorSamples = kAnchorSteps * kLanes;
inline constexpr int kAnchorRadius = 12;
inline constexpr float kMaxStretch = 3;
static_assert(kMaxStretch * (kAnchorRadius + 1) + 4 < kMargin, "a warped anchor can be read");

/// Where an anchor's samples lie: a disc of whole pixels, its central 64 first.
struct Disc {
  std::array<float, kAnchorSamples> x{};
  std::array<float, kAnchorSamples> y{};
  std::array<float, kAnchorSamples> weight{};
  std::array<int, 89> even{};  ///< the samples within 10.5 pixels whose x and y are both even
};

Disc make_disc();

/// A word per sample: gray level, both central differences, and whether it was in the picture.
using AnchorPixels = std::array<int, kAnchorSamples>;

/// An anchor is cut at whole pixels, so it is never interpolated; the point lies near its centre.
struct Pose {
  Vec2 point;  ///< the tracked point, from the anchor's centre, in anchor pixels
  Mat2 warp;   ///< from anchor to picture
};

struct Fit {
  Vec2 position;
  Mat2 warp;
  float likeness = -1;  ///< correlation over the disc; -1 if the fit failed
  float misfit = 1;     ///< residual variance where the disc agrees, as a share of its own
  float core = -1;      ///< the like for the disc's centre, which tells if the point is covered
  float contrast = 1;   ///< the picture's, as a share of the anchor's
  float sigma = 0;      ///< how uncertain the position is in its worst direction, in pixels
};

template <class L>
struct AnchorSample {
  using Float = typename L::Float;
  static constexpr int kValidBit = 1 << 28;

  FT_INLINE AnchorSample(const AnchorPixels& pixels, const Disc& disc, int step)
      : word{L::load(&pixels[step * kLanes])},
        x{L::load(&disc.x[step * kLanes])},
        y{L::load(&disc.y[step * kLanes])},
        weight{L::select(word >= kValidBit, L::load(&disc.weight[step * kLanes]), 0.0F)} {}

  [[nodiscard]] FT_INLINE Float gray() const { return L::byte(word, 0); }
  [[nodiscard]] FT_INLINE Float half_slope_x() const { return half_slope(word >> 8); }
  [[nodiscard]] FT_INLINE Float half_slope_y() const { return half_slope(word >> 18); }

  FT_INLINE static typename L::Int pack(const typename L::Int& gray, const typename L::Int& dx,
                                        const typename L::Int& dy, const typename L::Mask& valid) {
    return gray + ((dx + 256) << 8) + ((dy + 256) << 18) +
           L::select(valid, typename L::Int{kValidBit}, typename L::Int{0});
  }

  typename L::Int word;
  Float x;
  Float y;
  Float weight;

 private:
  FT_INLINE static Float half_slope(const typename L::Int& bits) {
    return L::fma(L::to_float(bits & 1023), 0.25F, -64.0F);
  }
};

FT_INLINE Vec2 nearest_pixel(Vec2 point) {
  return {std::floor(point.x + 0.5F), std::floor(point.y + 0.5F)};
}

/// Of an anchor that has just been cut around `point`.
FT_INLINE Pose fresh_pose(Vec2 point) { return {point - nearest_pixel(point), {}}; }

/// Stores the look of `plane` around `point`.
template <class L>
FT_INLINE void capture_anchor(const Plane& plane, Vec2 point, const Disc& disc,
                              AnchorPixels& pixels) {
  const Vec2 centre = nearest_pixel(point);
  FT_UNROLL_BY(4)
  for (int first = 0; first < kAnchorSamples; first += kLanes) {
    const auto x = L::load(&disc.x[first]) + centre.x;
    const auto y = L::load(&disc.y[first]) + centre.y;
    const auto rows = L::gather_rows(plane, L::to_int(x) - 1, L::to_int(y) - 1);
    const auto pixel = [&](int row, int column) { return rows[row] >> 8 * column & 255; };
    L::store(AnchorSample<L>::pack(pixel(1, 1), pixel(1, 2) - pixel(1, 0),
                                   pixel(2, 1) - pixel(0, 1), covers<L>(plane, x, y)),
             &pixels[first]);
  }
}

}  // namespace flowtrack::kernels
