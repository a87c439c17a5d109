// Pyramidal Lucas-Kanade for one point.
//
// The pixel work is done by a Window, of which there are a scalar, a SIMD and a GPU version:
//
//   Template take(plane, left, top, valid);         the template at whole pixels
//   Template take(plane, left, top, valid, phase);  the template between pixels
//   Cell correlate(plane, left, top);               against the four nearest whole-pixel places
//
// A Window returns only integer sums, so the versions agree exactly, however they add.
#pragma once

#include <climits>

#include "kernels/image/pyramid.hpp"

namespace flowtrack::kernels {

inline constexpr int kMinWindow = 5;
inline constexpr int kMaxWindow = 31;
/// How far outside a level the centre of a window may stray, in that level's pixels.
inline constexpr int kWindowSlack = 4;
static_assert(kMaxWindow / 2 + kWindowSlack + 4 <= kBorder, "a window stays within the border");
static_assert(std::int64_t{kMaxWindow} * kMaxWindow * kMaxSobel * kMaxSobel <= INT_MAX,
              "every sum over a window fits in 32 bits");

/// A template's offset from whole pixels, in sixteenths. Its gradient is the bilinear blend of
/// Sobel's at the four nearest pixels, rounded.
struct Phase {
  static constexpr int kBits = 4;
  static constexpr int kSteps = 1 << kBits;
  int x = 0;
  int y = 0;

  [[nodiscard]] FT_INLINE static constexpr int round(int blend) {
    return (blend + kSteps * kSteps / 2) >> (2 * kBits);
  }
};

/// Sums over the valid part of a window, for picture J and the template's gradient (gx, gy).
struct Correlation {
  int jx = 0;  ///< J * gx
  int jy = 0;  ///< J * gy

  bool operator==(const Correlation&) const = default;
};

/// Correlations at (left, top), one pixel right, one down, and both.
using Cell = std::array<Correlation, 4>;

struct Template {
  int xx = 0;  ///< gx * gx
  int xy = 0;
  int yy = 0;
  Cell own{};  ///< with the template's own picture; at whole pixels, only the first is filled

  bool operator==(const Template&) const = default;
};

struct FlowSettings {
  int radius = 10;  ///< the window is 2 * radius + 1 pixels wide
  int iterations = 30;
  float epsilon = 0.01F;  ///< a step shorter than this, in pixels, ends a level
};

enum class FlowStatus : std::uint8_t { found, outside, flat };

struct Flow {
  Vec2 shift;
  FlowStatus status = FlowStatus::found;
};

namespace detail {

template <class Read>
FT_INLINE float blend(Vec2 share, Read read) {
  return mix(mix(read(0), read(1), share.x), mix(read(2), read(3), share.x), share.y);
}

/// The least-squares shift that makes J equal the template.
class BrightnessConstancy {
 public:
  FT_INLINE BrightnessConstancy(const Template& t, int pixels, Vec2 phase) {
    const auto xx = static_cast<float>(t.xx);
    const auto xy = static_cast<float>(t.xy);
    const auto yy = static_cast<float>(t.yy);
    textured_ = smaller_eigenvalue(xx, xy, yy) >= kMinTexture * static_cast<float>(pixels);
    inverse_ = inverse({xx, xy, xy, yy});
    load(t.own);
    own_ = correlation_at(phase);
  }

  [[nodiscard]] FT_INLINE bool textured() const { return textured_; }

  FT_INLINE void load(const Cell& cell) {
    FT_UNROLL
    for (int i = 0; i < 4; ++i) {
      cell_[i] = {static_cast<float>(cell[i].jx), static_cast<float>(cell[i].jy)};
    }
  }

  [[nodiscard]] FT_INLINE Vec2 step(Vec2 share) const {
    return kSobelGain * (inverse_ * (own_ - correlation_at(share)));
  }

 private:
  /// OpenCV's default threshold, in our units: a mean squared slope of 0.1 in every direction.
  static constexpr float kMinTexture = 0.1F * kSobelGain * kSobelGain;

  [[nodiscard]] FT_INLINE Vec2 correlation_at(Vec2 share) const {
    return {blend(share, [&](int i) { return cell_[i].x; }),
            blend(share, [&](int i) { return cell_[i].y; })};
  }

  Mat2 inverse_;
  Vec2 own_;
  std::array<Vec2, 4> cell_{};
  bool textured_ = false;
};

/// The part of a window centred on (x, y) whose pixels lie in the picture.
FT_INLINE Rect visible_part(const Plane& plane, int x, int y, int radius) {
  const int side = 2 * radius + 1;
  return intersect({0, 0, side, side},
                   {radius - x, radius - y, plane.width + radius - x, plane.height + radius - y});
}

/// Moves `centre` through `to` until the window matches its template.
///
/// The mismatch is linear in the picture, so it is bilinear in the sub-pixel offset: one Cell of
/// correlations serves every iteration that stays between the same four pixels.
template <class Window>
FT_INLINE Flow iterate(const Window& window, BrightnessConstancy& model, const Plane& to,
                       Vec2 centre, const FlowSettings& settings, float epsilon) {
  constexpr float kNowhere = -1e9F;
  Vec2 corner{kNowhere, kNowhere};
  Vec2 position = centre;
  Vec2 last_step{kNowhere, kNowhere};
  FT_NO_UNROLL
  for (int i = 0; i < settings.iterations; ++i) {
    Vec2 share = position - corner;
    if (!(share.x >= 0 && share.x <= 1 && share.y >= 0 && share.y <= 1)) {
      if (!to.contains(position, kWindowSlack)) return {{}, FlowStatus::outside};
      corner = {std::floor(position.x), std::floor(position.y)};
      share = position - corner;
      model.load(window.correlate(to, static_cast<int>(corner.x) - settings.radius,
                                  static_cast<int>(corner.y) - settings.radius));
    }
    const Vec2 step = model.step(share);
    position = position + step;
    if (within(step, {}, epsilon)) break;
    if (within(step + last_step, {}, epsilon)) {  // swinging about the answer
      position = position - 0.5F * step;
      break;
    }
    last_step = step;
  }
  if (!to.contains(position, kWindowSlack)) return {{}, FlowStatus::outside};
  return {position - centre, FlowStatus::found};
}

/// Improves `guess` on one level. Everything is in that level's pixels.
template <class Window>
FT_INLINE Flow flow_on_level(const Plane& from, const Plane& to, Vec2 point, Vec2 guess,
                             const FlowSettings& settings, bool finest) {
  // Interpolating the template is worth its cost only where this gives the final position.
  const int steps = finest ? Phase::kSteps : 1;
  const int fine_x = nearest_int(point.x * static_cast<float>(steps)) * (Phase::kSteps / steps);
  const int fine_y = nearest_int(point.y * static_cast<float>(steps)) * (Phase::kSteps / steps);
  const int x = fine_x >> Phase::kBits;
  const int y = fine_y >> Phase::kBits;
  const Phase phase{fine_x & (Phase::kSteps - 1), fine_y & (Phase::kSteps - 1)};
  const Vec2 offset =
      (1.0F / Phase::kSteps) * Vec2{static_cast<float>(phase.x), static_cast<float>(phase.y)};
  const Vec2 start = Vec2{static_cast<float>(x), static_cast<float>(y)} + offset + guess;
  if (!to.contains(start, kWindowSlack)) return {guess, FlowStatus::outside};

  const int radius = settings.radius;
  Rect valid = visible_part(from, x, y, radius);
  if (finest) {  // what has gone over the edge would hold the point back
    valid = intersect(valid, visible_part(to, nearest_int(start.x), nearest_int(start.y), radius));
  }
  if (valid.area() < kMinWindow) return {guess, FlowStatus::outside};

  Window window;
  const Template sums = finest ? window.take(from, x - radius, y - radius, valid, phase)
                               : window.take(from, x - radius, y - radius, valid);
  BrightnessConstancy model{sums, valid.area(), offset};
  if (!model.textured()) return {guess, FlowStatus::flat};

  // A coarse level only has to land the next one within a fraction of a pixel.
  constexpr float kCoarseEpsilon = 0.05F;
  const float epsilon = finest ? settings.epsilon : larger(settings.epsilon, kCoarseEpsilon);
  Flow flow = iterate(window, model, to, start, settings, epsilon);
  flow.shift = flow.shift + guess;
  return flow;
}

}  // namespace detail

/// The shift that takes `point` from one picture to the next, starting on level `top`.
/// A level that cannot tell passes its guess down; the status is that of the finest.
template <class Window>
FT_INLINE Flow lucas_kanade(const Pyramid& from, const Pyramid& to, Vec2 point, int top,
                            const FlowSettings& settings) {
  Flow flow;
  FT_NO_UNROLL
  for (int level = top; level >= 0; --level) {
    flow = detail::flow_on_level<Window>(from.level[level], to.level[level],
                                         level_scale(level) * point, 2 * flow.shift, settings,
                                         level == 0);
  }
  return flow;
}

}  // namespace flowtrack::kernels
