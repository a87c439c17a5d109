// Dense flow, first half: Lucas-Kanade on overlapping patches, blended into a field.
//
// The method is that of Kroeger, Timofte, Dai and Van Gool, "Fast Optical Flow using Dense Inverse
// Search" (2016). Here good vectors spread by whole rounds, not along a scan, so that all patches
// can work at once.
#pragma once

#include "kernels/image/pyramid.hpp"

namespace flowtrack::kernels {

inline constexpr int kPatchSide = 8;
inline constexpr int kPatchStep = 4;
static_assert(kPatchSide == 2 * kPatchStep, "each pixel lies in four patches");

template <class T>
struct Field {
  T* values = nullptr;
  int width = 0;
  int height = 0;

  [[nodiscard]] FT_INLINE int size() const { return width * height; }
  [[nodiscard]] FT_INLINE T& at(int x, int y) const { return values[y * width + x]; }
  [[nodiscard]] FT_INLINE T& nearest(int x, int y) const {
    return at(clamp(x, 0, width - 1), clamp(y, 0, height - 1));
  }
};

/// Patch i starts at pixel kPatchStep * (i - 1), so the outer ones hang over the edge.
FT_INLINE int patches_along(int side) { return (side - 1) / kPatchStep + 2; }

/// A patch of the first picture, to be compared with the second. Brightness is left out.
class DensePatch {
 public:
  FT_INLINE DensePatch(const Plane& from, const Plane& to, int left, int top)
      : from_{from}, to_{to}, left_{left}, top_{top} {}

  /// The variance of the difference at `flow`.
  [[nodiscard]] FT_INLINE float cost(Vec2 flow) const {
    float sum = 0;
    float squares = 0;
    each_difference(flow, [&](const std::uint8_t* /*pixel*/, float difference) {
      sum += difference;
      squares = std::fma(difference, difference, squares);
    });
    return (squares - sum * sum / kPixels) / kPixels;
  }

  /// Lucas-Kanade's answer from `flow`, unless that has run off to another match.
  [[nodiscard]] FT_INLINE Vec2 descend(Vec2 flow) const {
    constexpr int kIterations = 6;
    constexpr float kShortStep = 0.05F;
    constexpr float kDamping = kPixels;  // a slope of half a gray level a pixel
    Mat2 tensor{kDamping, 0, 0, kDamping};
    Vec2 slopes;
    each_difference({}, [&](const std::uint8_t* pixel, float /*difference*/) {
      const Vec2 slope = slope_at(pixel);
      slopes = slopes + slope;
      tensor = {std::fma(slope.x, slope.x, tensor.xx), std::fma(slope.x, slope.y, tensor.xy), 0,
                std::fma(slope.y, slope.y, tensor.yy)};
    });
    const Vec2 mean = (1 / kPixels) * slopes;
    const float xy = tensor.xy - mean.x * slopes.y;
    const Mat2 solver =
        inverse({tensor.xx - mean.x * slopes.x, xy, xy, tensor.yy - mean.y * slopes.y});

    Vec2 found = flow;
    FT_NO_UNROLL
    for (int i = 0; i < kIterations; ++i) {
      Vec2 pull;
      float sum = 0;
      each_difference(found, [&](const std::uint8_t* pixel, float difference) {
        const Vec2 slope = slope_at(pixel);
        pull = {std::fma(difference, slope.x, pull.x), std::fma(difference, slope.y, pull.y)};
        sum += difference;
      });
      const Vec2 step = 2 * (solver * (pull - sum * mean));
      found = found - step;
      if (!within(found, flow, kPatchSide)) return flow;
      if (within(step, {}, kShortStep)) break;
    }
    return found;
  }

 private:
  static constexpr float kPixels = kPatchSide * kPatchSide;

  /// Twice the slope.
  [[nodiscard]] FT_INLINE Vec2 slope_at(const std::uint8_t* pixel) const {
    return as_vec2(pixel[1] - pixel[-1], pixel[from_.stride] - pixel[-from_.stride]);
  }

  /// Calls `visit` with each pixel of the patch, and the second picture less it at `flow`.
  template <class Visit>
  FT_INLINE void each_difference(Vec2 flow, Visit visit) const {
    const Between at{to_, as_vec2(left_, top_) + flow, kPatchSide};
    std::array<float, kPatchSide> upper{};
    FT_UNROLL
    for (int x = 0; x < kPatchSide; ++x) upper[x] = mix(at.pixel[x], at.pixel[x + 1], at.share.x);
    for (int y = 0; y < kPatchSide; ++y) {
      const std::uint8_t* own = from_.at(left_, top_ + y);
      const std::uint8_t* below = at.pixel + std::ptrdiff_t{y + 1} * to_.stride;
      FT_UNROLL
      for (int x = 0; x < kPatchSide; ++x) {
        const float lower = mix(below[x], below[x + 1], at.share.x);
        visit(own + x, mix(upper[x], lower, at.share.y) - static_cast<float>(own[x]));
        upper[x] = lower;
      }
    }
  }

  const Plane& from_;
  const Plane& to_;
  int left_;
  int top_;
};

/// One item per patch: takes the best of its own and four neighbours' vectors, and improves it.
struct SearchPatches {
  Plane from;
  Plane to;
  Field<Vec2> guesses;  ///< the patches of the round before, or the pixels of the level above
  Field<Vec2> patches;
  bool from_level_above;
  int reach;  ///< to the neighbours, in elements of `guesses`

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
    for (int side = 0; side < 4; ++side) {
      const int sign = side % 2 * 2 - 1;
      const Vec2 other = side < 2 ? guess(sign, 0) : guess(0, sign);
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
    patches.values[item] = seen && !settled ? patch.descend(best) : seen ? best : guess(0, 0);
  }
};

/// One item per pixel: the mean of its four patches' vectors, each weighted by how well it fits.
struct BlendPatches {
  Plane from;
  Plane to;
  Field<Vec2> patches;
  Field<Vec2> flow;

  [[nodiscard]] FT_INLINE int count() const { return flow.size(); }

  FT_INLINE void operator()(int item) const {
    const int x = item % flow.width;
    const int y = item / flow.width;
    constexpr float kLeastResidual = 0.5F;
    Vec2 sum;
    float weights = 0;
    FT_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Vec2 vector = patches.at(x / kPatchStep + i % 2, y / kPatchStep + i / 2);
      const float residual =
          bilinear(to, as_vec2(x, y) + vector) - static_cast<float>(*from.at(x, y));
      const float weight = 1 / (kLeastResidual + std::abs(residual));
      sum = sum + weight * vector;
      weights += weight;
    }
    flow.values[item] = (1 / weights) * sum;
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
