// Dense flow, first half: Lucas-Kanade on overlapping patches, blended into a field.
//
// The method is that of Kroeger, Timofte, Dai and Van Gool, "Fast Optical Flow using Dense Inverse
// Search" (2016). Here good vectors spread by whole rounds, not along a scan, so that all patches
// can work at once.
#pragma once

#include <cstring>

#include "kernels/common/lanes.hpp"
#include "kernels/dense/field.hpp"

namespace flowtrack::kernels {

inline constexpr int kPatchSide = 8;
inline constexpr int kPatchStep = 4;
static_assert(kPatchSide == 2 * kPatchStep, "each pixel lies in four patches");

/// Patch i starts at pixel kPatchStep * (i - 1), so the outer ones hang over the edge.
FT_INLINE int patches_along(int side) { return (side - 1) / kPatchStep + 2; }

/// A patch of the first picture, to be compared with the second. Brightness is left out. Each lane
/// has a pixel of its upper half and one of its lower.
template <class L>
class DensePatch {
 public:
  FT_INLINE DensePatch(const Plane& from, const Plane& to, int left, int top)
      : from_{from}, to_{to}, left_{left}, top_{top}, own_{pixels(0)} {}

  /// The variance of the difference at `flow`.
  [[nodiscard]] FT_INLINE float cost(Vec2 flow) const {
    const Halves gap = difference(flow);
    const auto [sum, squares] = L::sum(std::array{gap[0] + gap[1], product(gap, gap)});
    return (squares - sum * sum / kPixels) / kPixels;
  }

  /// Lucas-Kanade's answer from `flow`, unless that has run off to another match.
  [[nodiscard]] FT_INLINE Vec2 descend(Vec2 flow) const {
    constexpr int kIterations = 6;
    constexpr float kShortStep = 0.05F;
    constexpr float kDamping = kPixels;  // a slope of half a gray level a pixel
    Halves dx = slopes(1);
    Halves dy = slopes(from_.stride);
    const auto [sum_x, sum_y, xx, xy, yy] = L::sum(std::array{
        dx[0] + dx[1], dy[0] + dy[1], product(dx, dx), product(dx, dy), product(dy, dy)});
    const Vec2 mean = (1 / kPixels) * Vec2{sum_x, sum_y};
    const float cross = xy - mean.x * sum_y;
    const Mat2 solver =
        inverse({kDamping + xx - mean.x * sum_x, cross, cross, kDamping + yy - mean.y * sum_y});
    dx = {dx[0] - mean.x, dx[1] - mean.x};
    dy = {dy[0] - mean.y, dy[1] - mean.y};

    Vec2 found = flow;
    FT_NO_UNROLL
    for (int i = 0; i < kIterations; ++i) {
      const Halves gap = difference(found);
      const auto pull = L::sum(std::array{product(gap, dx), product(gap, dy)});
      const Vec2 step = 2 * (solver * Vec2{pull[0], pull[1]});
      found = found - step;
      if (!within(found, flow, kPatchSide)) return flow;
      if (within(step, {}, kShortStep)) break;
    }
    return found;
  }

 private:
  using Float = typename L::Float;
  using Halves = std::array<Float, 2>;
  static constexpr float kPixels = kPatchSide * kPatchSide;

  FT_INLINE static Float product(const Halves& a, const Halves& b) {
    return L::fma(a[0], b[0], a[1] * b[1]);
  }

  FT_INLINE static Halves load(const std::uint8_t* corner, int stride) {
    return {L::template load_pixels<kPatchSide>(corner, stride),
            L::template load_pixels<kPatchSide>(corner + kPatchSide / 2 * stride, stride)};
  }

  [[nodiscard]] FT_INLINE Halves pixels(int offset) const {
    return load(from_.at(left_, top_) + offset, from_.stride);
  }

  /// Twice the slope towards the pixels so many bytes on.
  [[nodiscard]] FT_INLINE Halves slopes(int offset) const {
    const Halves after = pixels(offset);
    const Halves before = pixels(-offset);
    return {after[0] - before[0], after[1] - before[1]};
  }

  /// The second picture at `flow`, less the patch.
  [[nodiscard]] FT_INLINE Halves difference(Vec2 flow) const {
    const Between at{to_, as_vec2(left_, top_) + flow, kPatchSide};
    const auto [u, v] = at.share;
    const std::array weights{(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
    Halves gap{0.0F - own_[0], 0.0F - own_[1]};
    FT_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Halves corner = load(at.pixel + (i / 2 * to_.stride + i % 2), to_.stride);
      gap = {L::fma(corner[0], weights[i], gap[0]), L::fma(corner[1], weights[i], gap[1])};
    }
    return gap;
  }

  const Plane& from_;
  const Plane& to_;
  int left_;
  int top_;
  Halves own_;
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

  template <class L>
  FT_INLINE void run(int item) const {
    constexpr float kSameGuess = 0.5F;  // pixels
    constexpr float kClearlyBetter = 0.98F;
    const int column = item % patches.width;
    const int row = item / patches.width;
    const DensePatch<L> patch{from, to, kPatchStep * (column - 1), kPatchStep * (row - 1)};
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
    const Vec2 found = seen && !settled ? patch.descend(best) : seen ? best : guess(0, 0);
    L::once([&] { patches.values[item] = found; });
  }
};

/// One item per cell, whose pixels share four patches: the mean of their vectors, each weighted by
/// how well it fits the pixel.
struct BlendPatches {
  Plane from;
  Plane to;
  Field<Vec2> patches;
  Field<Vec2> flow;

  [[nodiscard]] FT_INLINE int count() const { return (patches.width - 1) * (patches.height - 1); }

  FT_INLINE void operator()(int item) const {
    constexpr float kLeastResidual = 0.5F;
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
        const float weight = 1 / (kLeastResidual + std::abs(gray - static_cast<float>(own[i])));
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
