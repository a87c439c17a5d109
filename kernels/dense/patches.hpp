// Dense flow, first half: Lucas-Kanade on overlapping patches, blended into a field.
//
// The method is that of Kroeger, Timofte, Dai and Van Gool, "Fast Optical Flow using Dense Inverse
// Search" (2016). Here good vectors spread by whole rounds, not along a scan, so that all patches
// can work at once.
#pragma once

#include <cstring>

#include "kernels/dense/field.hpp"
#include "kernels/dense/patch_pixels.hpp"

namespace flowtrack::kernels {

inline constexpr int kPatchSide = 8;
inline constexpr int kPatchStep = 4;
static_assert(kPatchSide == 2 * kPatchStep, "each pixel lies in four patches");

/// Patch i starts at pixel kPatchStep * (i - 1), so the outer ones hang over the edge.
FT_INLINE int patches_along(int side) { return (side - 1) / kPatchStep + 2; }

/// A patch of the first picture, to be compared with the second. Brightness is left out.
class DensePatch {
 public:
  FT_INLINE DensePatch(const Plane& from, const Plane& to, int left, int top)
      : corner_{from.at(left, top)}, stride_{from.stride}, to_{to}, place_{as_vec2(left, top)} {}

  /// The variance of the difference at `flow`, times the square of its number of pixels.
  [[nodiscard]] FT_INLINE float cost(Vec2 flow) const {
    const Between at{to_, place_ + flow, kPatchSide};
    const PatchPixels own{corner_, stride_};
    const PatchPixels other = CornerPatches{at.pixel, to_.stride}.blend(at.share);
    const int squares = own.dot(own) - 2 * own.dot(other) + other.dot(other);
    return static_cast<float>(kPixels * squares -
                              square(sum_of(own.from_row(0)) - sum_of(other.from_row(0))));
  }

  /// Lucas-Kanade's answer from `flow`, unless that has run off to another match.
  [[nodiscard]] FT_INLINE Vec2 descend(Vec2 flow) const {
    constexpr int kIterations = 6;
    constexpr float kShortStep = 0.05F;
    constexpr int kDamping = kPixels * kPixels / 4;  // a slope of half a gray level a pixel
    const PatchPixels dx = slopes_between({corner_ - 1, stride_}, {corner_ + 1, stride_});
    const PatchPixels dy =
        slopes_between({corner_ - stride_, stride_}, {corner_ + stride_, stride_});
    const int sum_x = sum_of(dx.from_row(0));
    const int sum_y = sum_of(dy.from_row(0));
    // A block's covariances with the slopes, times the square of its number of pixels.
    const auto pull_of = [&](const std::uint32_t* block) {
      const int sum = sum_of(block);
      return as_vec2(kPixels * dx.dot(block) - sum_x * sum, kPixels * dy.dot(block) - sum_y * sum);
    };
    const Vec2 across = pull_of(dx.from_row(0));
    const float down = pull_of(dy.from_row(0)).y;
    const Mat2 solver = inverse({across.x + kDamping, across.y, across.y, down + kDamping});
    const Vec2 own = pull_of(PatchPixels{corner_, stride_}.from_row(0));

    // The pull is bilinear between four pixels, so they are read again only when it leaves them.
    std::array<Vec2, 4> pulls;
    const std::uint8_t* read_at = nullptr;
    Vec2 found = flow;
    FT_NO_UNROLL
    for (int i = 0; i < kIterations; ++i) {
      const Between at{to_, place_ + found, kPatchSide};
      if (at.pixel != read_at) {
        const CornerPatches corners{read_at = at.pixel, to_.stride};
        FT_UNROLL
        for (int corner = 0; corner < 4; ++corner) pulls[corner] = pull_of(corners[corner]) - own;
      }
      const Vec2 step = solver * mix(mix(pulls[0], pulls[1], at.share.x),
                                     mix(pulls[2], pulls[3], at.share.x), at.share.y);
      found = found - step;
      if (!within(found, flow, kPatchSide)) return flow;
      if (within(step, {}, kShortStep)) break;
    }
    return found;
  }

 private:
  static constexpr int kPixels = kPatchSide * kPatchSide;
  static_assert(std::int64_t{kPixels} * kPixels * 255 * 255 <= INT32_MAX);

  const std::uint8_t* corner_;
  int stride_;
  const Plane& to_;
  Vec2 place_;
};

/// One item per patch: takes the best of its own and four neighbours' vectors and any hints, and
/// improves it.
template <int Hints>
struct SearchPatchesWith {
  Plane from;
  Plane to;
  Field<Vec2> guesses;  ///< the patches of the round before, or the pixels of the level above
  Field<Vec2> patches;
  bool from_level_above;
  int reach;  ///< to the neighbours, in elements of `guesses`
  std::array<Vec2, Hints> hints{};

  [[nodiscard]] FT_INLINE int count() const { return patches.size(); }

  FT_INLINE void operator()(int item) const {
    constexpr float kSameGuess = 0.5F;  // pixels
    constexpr float kClearlyBetter = 0.98F;
    const int column = item % patches.width;
    const int row = item / patches.width;
    const DensePatch patch{from, to, kPatchStep * (column - 1), kPatchStep * (row - 1)};
    const int pitch = from_level_above ? kPatchStep / 2 : 1;
    const auto guess = [&](int dx, int dy) {
      if (guesses.size() == 0) return Vec2{};
      return (from_level_above ? 2.0F : 1.0F) *
             guesses.nearest(pitch * column + reach * dx, pitch * row + reach * dy);
    };

    Vec2 best = guess(0, 0);
    float least = -1;  // not needed while the neighbours agree
    FT_NO_UNROLL
    for (int side = 0; side < 4 + Hints; ++side) {
      const int sign = side % 2 * 2 - 1;
      Vec2 other = side < 2 ? guess(sign, 0) : guess(0, sign);
      if constexpr (Hints > 0) other = side < 4 ? other : hints[side - 4];
      if (within(other, best, kSameGuess)) continue;
      if (least < 0) least = patch.cost(best);
      const float cost = patch.cost(other);
      if (cost < kClearlyBetter * least) {
        least = cost;
        best = other;
      }
    }
    // A patch that is carried out of the picture has nothing to be compared with.
    const bool seen = to.contains(as_vec2(kPatchStep * column, kPatchStep * row) + best);
    const bool settled = !from_level_above && within(best, guess(0, 0), 0);
    const Vec2 found = seen && !settled ? patch.descend(best) : seen ? best : guess(0, 0);
    patches.values[item] = found;
  }
};
using SearchPatches = SearchPatchesWith<0>;

/// One item per cell, whose pixels share four patches: the mean of their vectors, each weighted by
/// how well it fits the pixel.
struct BlendPatches {
  Plane from;
  Plane to;
  Field<Vec2> patches;
  Field<Vec2> flow;

  [[nodiscard]] FT_INLINE int count() const { return (patches.width - 1) * (patches.height - 1); }

  FT_INLINE void operator()(int item) const {
    constexpr float kLeastResidual = 0.7F;
    const int column = item % (patches.width - 1);
    const int row = item / (patches.width - 1);
    const int left = kPatchStep * column;
    const int top = kPatchStep * row;
    const Cell own = load(from.at(left, top), from.stride);
    Cell sum_x{};
    Cell sum_y{};
    Cell weights{};
    for (int patch = 0; patch < 4; ++patch) {
      const Vec2 vector = patches.at(column + patch % 2, row + patch / 2);
      const Between at{to, as_vec2(left, top) + vector, kPatchStep};
      const std::array corners{load(at.pixel, to.stride), load(at.pixel + 1, to.stride),
                               load(at.pixel + to.stride, to.stride),
                               load(at.pixel + to.stride + 1, to.stride)};
      FT_VECTOR_LOOP
      for (int i = 0; i < kPixels; ++i) {
        const float gray = mix(mix(corners[0][i], corners[1][i], at.share.x),
                               mix(corners[2][i], corners[3][i], at.share.x), at.share.y);
        const float weight =
            rough_inverse_root(std::fma(gray - own[i], gray - own[i], square(kLeastResidual)));
        sum_x[i] = std::fma(weight, vector.x, sum_x[i]);
        sum_y[i] = std::fma(weight, vector.y, sum_y[i]);
        weights[i] += weight;
      }
    }
    FT_VECTOR_LOOP
    for (int i = 0; i < kPixels; ++i) weights[i] = 1 / weights[i];
    FT_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      const int x = left + i % kPatchStep;
      const int y = top + i / kPatchStep;
      if (x < flow.width && y < flow.height) flow.at(x, y) = weights[i] * Vec2{sum_x[i], sum_y[i]};
    }
  }

 private:
  static constexpr int kPixels = kPatchStep * kPatchStep;
  using Cell = std::array<float, kPixels>;

  FT_INLINE static Cell load(const std::uint8_t* corner, int stride) {
    std::array<std::uint8_t, kPixels> bytes;
    FT_UNROLL
    for (int y = 0; y < kPatchStep; ++y)
      std::memcpy(&bytes[y * kPatchStep], corner + y * stride, kPatchStep);
    Cell cell;
    FT_VECTOR_LOOP
    for (int i = 0; i < kPixels; ++i) cell[i] = bytes[i];
    return cell;
  }
};

/// One item per pixel: whether the backward flow, from where the forward flow leads, leads back.
struct CheckBothWays {
  Field<Vec2> forward;
  Field<Vec2> backward;
  std::uint8_t* valid;

  [[nodiscard]] FT_INLINE int count() const { return forward.size(); }

  FT_INLINE void operator()(int item) const {
    constexpr float kLeeway = 0.5F;        // square pixels
    constexpr float kLeewayShare = 0.01F;  // of the vectors' squared lengths
    const Vec2 there = forward.values[item];
    const Vec2 end = as_vec2(item % forward.width, item / forward.width) + there;
    valid[item] = 0;
    if (!Plane{.width = forward.width, .height = forward.height}.contains(end)) return;
    const Vec2 back = backward.nearest(nearest_int(end.x), nearest_int(end.y));
    valid[item] = dot(there + back, there + back) <=
                          kLeeway + kLeewayShare * (dot(there, there) + dot(back, back))
                      ? 1
                      : 0;
  }
};

}  // namespace flowtrack::kernels
