// Affine motion, and fitting it to vectors by least squares.
#pragma once

#include "kernels/common/lanes.hpp"

namespace flowtrack::kernels {

/// motion(p) = at_centre + gradient * p, with p counted from some centre.
struct Motion {
  Vec2 at_centre;
  Mat2 gradient{0, 0, 0, 0};

  [[nodiscard]] FT_INLINE Vec2 at(Vec2 p) const { return at_centre + gradient * p; }

  /// What is left of the vectors `seen` at the places `p`.
  template <class L>
  [[nodiscard]] FT_INLINE Vectors<L> miss(const Vectors<L>& p, const Vectors<L>& seen) const {
    return {seen.x - L::fma(p.x, gradient.xx, L::fma(p.y, gradient.xy, at_centre.x)),
            seen.y - L::fma(p.x, gradient.yx, L::fma(p.y, gradient.yy, at_centre.y))};
  }
};

/// The motion of a plane before a camera, to first order: affine, plus p * dot(tilt, p).
struct PlanarMotion {
  Motion affine;
  Vec2 tilt;

  /// The affine motion that it is close to around `p`, which becomes the centre.
  [[nodiscard]] FT_INLINE Motion around(Vec2 p) const {
    const float swell = dot(tilt, p);
    const Mat2& g = affine.gradient;
    return {affine.at(p) + swell * p,
            {g.xx + swell + p.x * tilt.x, g.xy + p.x * tilt.y, g.yx + p.y * tilt.x,
             g.yy + swell + p.y * tilt.y}};
  }
};

/// Corrects `motion` by weighted least squares over its misses at the places `p`. Places along one
/// line say nothing of the gradient across it; `ridge` leaves that as it is.
template <class L>
FT_INLINE Motion refit(const Motion& motion, const Vectors<L>& p, const Vectors<L>& miss,
                       const typename L::Float& weight, float ridge) {
  const Vectors<L> wp{weight * p.x, weight * p.y};
  const auto s = L::sum(std::array{weight, wp.x, wp.x * p.x, wp.y, wp.x * p.y, wp.y * p.y,
                                   weight * miss.x, wp.x * miss.x, wp.y * miss.x, weight * miss.y,
                                   wp.x * miss.y, wp.y * miss.y});
  const std::array<float, 6> matrix{s[0] + 1e-3F, s[1], s[2] + ridge, s[3], s[4], s[5] + ridge};
  const auto across = solve<3>(matrix, {s[6], s[7], s[8]});
  const auto down = solve<3>(matrix, {s[9], s[10], s[11]});
  const Mat2& g = motion.gradient;
  return {motion.at_centre + Vec2{across[0], down[0]},
          {g.xx + across[1], g.xy + across[2], g.yx + down[1], g.yy + down[2]}};
}

}  // namespace flowtrack::kernels
