// Finding black bars and round borders, by rays that go in from the picture's edge.
#pragma once

#include "kernels/image/view.hpp"
#include "kernels/points/thresholds.hpp"

namespace flowtrack::kernels {

/// A ray to each lane on each of the four sides. All is in the pixels of one level.
template <class L>
class BorderRays {
 public:
  using Float = typename L::Float;

  FT_INLINE BorderRays(const Plane& plane, int black)
      : last_{as_vec2(plane.width - 1, plane.height - 1)} {
    const Float share = (L::index() + 0.5F) * (1.0F / kLanes);
    const Vectors<L> across{L::floor(share * last_.x), L::floor(share * last_.y)};
    const float lit = static_cast<float>(black) + threshold::kLitAboveBlack;
    rays_ = {
        cast(plane, {0.0F, across.y}, {1, 0}, lit), cast(plane, {last_.x, across.y}, {-1, 0}, lit),
        cast(plane, {across.x, 0.0F}, {0, 1}, lit), cast(plane, {across.x, last_.y}, {0, -1}, lit)};
  }

  /// A dark scene hides its border, so each part of the aperture stays as it was `before` until the
  /// rays find another, or find light beyond it.
  [[nodiscard]] FT_INLINE Aperture aperture(const Aperture& before) const {
    const Vec2 bars{bar(rays_[0], rays_[1], before.low.x), bar(rays_[2], rays_[3], before.low.y)};
    Aperture aperture{bars, last_ - bars, before.centre, before.radius};
    if (!fit_circle(aperture) && is_breached(before)) aperture.radius = Aperture::kNoCircle;
    return aperture;
  }

 private:
  static constexpr float kMissed = 1e4F;

  struct Ray {
    Float depth;  ///< of the first lit pixel
    Vectors<L> hit;
  };

  [[nodiscard]] FT_INLINE Ray cast(const Plane& plane, const Vectors<L>& from, Vec2 direction,
                                   float lit) const {
    constexpr int kStride = 8;  // loads that wait side by side
    const float reach = threshold::kDeepestBorder * std::abs(dot(direction, last_));
    const auto at = [&](const Float& depth) {
      return Vectors<L>{L::fma(depth, direction.x, from.x), L::fma(depth, direction.y, from.y)};
    };
    Float depth = kMissed;
    for (int first = 0; first < static_cast<int>(reach) && L::any(depth >= kMissed);
         first += kStride) {
      FT_UNROLL
      for (int i = 0; i < kStride; ++i) {
        const Float here = static_cast<float>(first + i);
        const Float gray = L::gather(plane, L::to_int(at(here).x), L::to_int(at(here).y));
        depth = L::min(depth, L::select(gray >= lit, here, kMissed));
      }
    }
    return {depth, at(depth)};
  }

  FT_INLINE static float count(const typename L::Mask& mask) {
    return L::sum(std::array{L::select(mask, Float{1.0F}, 0.0F)})[0];
  }

  /// The depth of the bars on two opposite sides: one at which most rays end, alike on both.
  FT_INLINE static float bar(const Ray& one, const Ray& other, float before) {
    const float slack = threshold::kBorderSlack;
    // The bars of two sides end on the same lines; a ray that is stopped early has met a subtitle.
    Float votes = 0.0F;
    for (int lane = 0; lane < kLanes; ++lane) {
      const auto agrees = [&](const Ray& ray) {
        return L::select(abs_lanes<L>(one.depth - L::read(ray.depth, lane)) <= slack, Float{1.0F},
                         0.0F);
      };
      votes = votes + agrees(one) + agrees(other);
    }
    votes = L::select(one.depth >= kMissed, Float{0.0F}, votes);
    const int best = L::argmax(votes);
    const float depth = L::read(one.depth, best);
    const float early = count(L::min(one.depth, other.depth) <= before - 2 * slack);
    const float found = L::read(votes, best) > 2 * kLanes * threshold::kBorderShare ? depth
                        : early > kLanes * threshold::kBorderShare                  ? 0
                                                                                    : before;
    return found > 0 && std::abs(found - before) <= slack ? before : found;
  }

  [[nodiscard]] FT_INLINE bool is_breached(const Aperture& circle) const {
    float beyond = 0;
    FT_UNROLL
    for (const Ray& ray : rays_) {
      beyond +=
          count((ray.depth <= kMissed - 1) & (ray.hit.squared_distance(circle.centre) >=
                                              square(circle.radius + 2 * threshold::kBorderSlack)));
    }
    return beyond > kLanes * threshold::kBorderShare;
  }

  /// Kasa's fit, x x + y y = a + b x + c y, to the rays that crossed black. Its weights narrow, to
  /// leave out those that ran on into a dark part of the scene.
  FT_INLINE bool fit_circle(Aperture& aperture) const {
    constexpr int kRounds = 6;
    const Vec2 middle = 0.5F * last_;
    const float unit = length(middle);
    Vec2 centre = middle;
    float radius = smaller(middle.x, middle.y);
    float width = unit;
    float agreeing = 0;
    float crossed = 0;
    FT_NO_UNROLL
    for (int round = 0; round < kRounds; ++round) {
      width = larger(width / 3, 2 * threshold::kBorderSlack);
      std::array<Float, 10> sums{};
      FT_UNROLL
      for (const Ray& ray : rays_) {
        const Float counts =
            L::select((ray.depth >= 1.0F) & (ray.depth <= kMissed - 1), Float{1.0F}, 0.0F);
        const Float w =
            counts * bell<L>(square(L::sqrt(ray.hit.squared_distance(centre)) - radius), width);
        const Float x = (ray.hit.x - middle.x) * (1 / unit);
        const Float y = (ray.hit.y - middle.y) * (1 / unit);
        const Float z = w * L::fma(x, x, y * y);
        const std::array terms{w,         w * x, w * x * x, w * y, w * x * y,
                               w * y * y, z,     z * x,     z * y, counts};
        FT_UNROLL
        for (std::size_t k = 0; k < sums.size(); ++k) sums[k] = sums[k] + terms[k];
      }
      const auto s = L::sum(sums);
      agreeing = s[0];
      crossed = s[9];
      if (crossed < kLanes * threshold::kBorderShare) return false;
      const auto [a, b, c] = solve<3>({s[0], s[1], s[2], s[3], s[4], s[5]}, {s[6], s[7], s[8]});
      centre = middle + 0.5F * unit * Vec2{b, c};
      radius = unit * std::sqrt(a + 0.25F * (b * b + c * c));
    }
    if (!(agreeing > threshold::kBorderShare * crossed && radius < unit &&
          within(centre, middle, 0.25F * radius)))
      return false;
    aperture.centre = centre;
    aperture.radius = radius;
    return true;
  }

  Vec2 last_;
  std::array<Ray, 4> rays_;
};

/// The aperture that `level` shows, in pixels of the full size.
template <class L>
FT_INLINE Aperture find_aperture(const Pyramid& pyramid, int level, const Aperture& before) {
  const Plane& plane = pyramid.level[level];
  const Aperture whole = whole_picture(pyramid.level[0]);
  const int right = plane.width - 1;
  const int bottom = plane.height - 1;
  const int black = smaller(smaller(*plane.at(0, 0), *plane.at(right, 0)),
                            smaller(*plane.at(0, bottom), *plane.at(right, bottom)));
  if (black > threshold::kBlack) return whole;

  const float scale = level_scale(level);
  const Aperture found = BorderRays<L>{plane, black}.aperture(
      {scale * before.low, {}, scale * before.centre, scale * before.radius});
  const Vec2 bars = level_pixel(level) * found.low;
  return {bars, whole.high - bars, level_pixel(level) * found.centre,
          smaller(level_pixel(level) * found.radius, Aperture::kNoCircle)};
}

}  // namespace flowtrack::kernels
