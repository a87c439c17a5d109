// Comparing a flat surface's first picture with a later one, patch by patch. Each patch has a
// brightness and a contrast of its own, so light and shade do not count.
#pragma once

#include "kernels/dense/field.hpp"
#include "kernels/dense/patches.hpp"
#include "kernels/image/resample.hpp"

namespace flowtrack::kernels {

/// A patch and the sum of its pixels.
struct CentredPatch {
  static constexpr int kPixels = kPatchSide * kPatchSide;
  /// Added to variances, in square gray levels, so that flat patches correlate with nothing.
  static constexpr float kNoise = 1;

  FT_INLINE explicit CentredPatch(const PatchPixels& block)
      : pixels{block}, sum{sum_of(block.from_row(0))} {}

  [[nodiscard]] FT_INLINE float covariance(const CentredPatch& other) const {
    return static_cast<float>(kPixels * pixels.dot(other.pixels) - sum * other.sum) /
           square(kPixels);
  }
  [[nodiscard]] FT_INLINE float variance() const { return covariance(*this) + kNoise; }

  PatchPixels pixels;
  int sum;
};

/// A plane's patches lie a pixel inside it, so that they have slopes.
struct PatchGrid {
  int columns = 0;
  int rows = 0;
  int pitch = kPatchSide;

  [[nodiscard]] FT_INLINE int size() const { return columns * rows; }
  [[nodiscard]] FT_INLINE int left(int patch) const { return 1 + patch % columns * pitch; }
  [[nodiscard]] FT_INLINE int top(int patch) const { return 1 + patch / columns * pitch; }
  [[nodiscard]] FT_INLINE Vec2 middle(int patch) const {
    return as_vec2(left(patch), top(patch)) + 0.5F * Vec2{kPatchSide - 1, kPatchSide - 1};
  }
};

inline PatchGrid grid_of(const Plane& plane, int pitch) {
  return {(plane.width - 2 - kPatchSide) / pitch + 1, (plane.height - 2 - kPatchSide) / pitch + 1,
          pitch};
}

/// Lucas-Kanade's equations for one patch, structure * shift = pull, as means over its pixels.
struct PatchMatch {
  Mat2 structure;
  Vec2 pull;
  float variance;  ///< of the first picture
  float ncc;
};

struct ComparePatches {
  Plane first;
  Plane now;
  PatchGrid grid;
  PatchMatch* matches;

  [[nodiscard]] FT_INLINE int count() const { return grid.size(); }

  FT_INLINE void operator()(int item) const {
    const std::uint8_t* corner = first.at(grid.left(item), grid.top(item));
    const int stride = first.stride;
    const CentredPatch own{{corner, stride}};
    const CentredPatch other{{now.at(grid.left(item), grid.top(item)), now.stride}};
    const CentredPatch dx{slopes_between({corner - 1, stride}, {corner + 1, stride})};
    const CentredPatch dy{slopes_between({corner - stride, stride}, {corner + stride, stride})};
    const float gain = std::sqrt(own.variance() / other.variance());
    const float both = dx.covariance(dy);
    matches[item] = {{dx.covariance(dx), both, both, dy.covariance(dy)},
                     Vec2{dx.covariance(own), dy.covariance(own)} -
                         gain * Vec2{dx.covariance(other), dy.covariance(other)},
                     own.variance(),
                     gain * own.covariance(other) / own.variance()};
  }
};

/// One item per shift of `first` within `around`. Each patch votes with its correlation, so a part
/// that is covered does no harm. `best` gets the greatest vote, with its item.
struct VoteOnShifts {
  Plane first;
  Plane around;
  PatchGrid grid;
  Key* best;

  [[nodiscard]] FT_INLINE int abreast() const { return around.width - first.width + 1; }
  [[nodiscard]] FT_INLINE int count() const {
    return abreast() * (around.height - first.height + 1);
  }

  FT_INLINE void operator()(int item) const {
    const int x = item % abreast();
    const int y = item / abreast();
    float vote = 0;
    for (int patch = 0; patch < grid.size(); ++patch) {
      const CentredPatch own{{first.at(grid.left(patch), grid.top(patch)), first.stride}};
      const CentredPatch other{
          {around.at(x + grid.left(patch), y + grid.top(patch)), around.stride}};
      const float shared = larger(own.covariance(other), 0.0F);
      vote += square(square(shared) / (own.variance() * other.variance()));
    }
    atomic_max(*best, make_key(vote, item));
  }
};

/// Motion blur: each pixel is the mean along the way that `motion` takes it, centred on itself.
struct Smear {
  static constexpr float kMostTaps = 15;
  Plane from;
  Plane to;
  Homography motion;
  float shutter;  ///< the share of that way that counts

  [[nodiscard]] FT_INLINE int count() const { return to.height; }
  [[nodiscard]] FT_INLINE int columns() const { return to.width; }

  FT_INLINE void operator()(int x, int y) const {
    const Vec2 place = as_vec2(x, y);
    const Vec2 way = shutter * (motion(place) - place);
    const float taps = 1 + std::floor(smaller(kMostTaps, length(way)));
    float sum = 0;
    for (int i = 0; i < static_cast<int>(taps); ++i)
      sum += sample(from, place + ((static_cast<float>(i) + 0.5F) / taps - 0.5F) * way);
    *to.at(x, y) = static_cast<std::uint8_t>(sum / taps + 0.5F);
  }
};

}  // namespace flowtrack::kernels
