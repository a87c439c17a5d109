// Fitting an anchor to a picture under an affine warp, gain and bias.
#pragma once

#include "kernels/common/anchor.hpp"

namespace flowtrack::kernels {
namespace detail {

/// Weighted statistics of anchor T against picture I.
struct Moments {
  static constexpr int kSums = 6;
  /// What rounding to 8 bits adds to a variance. It keeps flat patches from correlating.
  static constexpr float kRoundingNoise = 1.0F / 12;

  /// From the sums of 1, T, I, TT, TI and II.
  FT_INLINE explicit Moments(const float* sums) : weight{sums[0]} {
    const float share = 1 / larger(weight, 1e-3F);
    mean_t = sums[1] * share;
    mean_i = sums[2] * share;
    variance_t = larger(sums[3] * share - square(mean_t), kRoundingNoise);
    covariance = sums[4] * share - mean_t * mean_i;
    variance_i = larger(sums[5] * share - square(mean_i), kRoundingNoise);
  }

  [[nodiscard]] FT_INLINE float correlation() const {
    return covariance / std::sqrt(variance_t * variance_i);
  }

  float weight;
  float mean_t;
  float mean_i;
  float variance_t;
  float covariance;
  float variance_i;
};

struct Comparison {
  Moments whole;
  Moments core;
};

/// Unknowns of a fit: shift (2), change of warp (4), contrast and brightness.
inline constexpr int kUnknowns = 8;

struct NormalEquations {
  std::array<float, triangle(kUnknowns, 0)> matrix;
  std::array<float, kUnknowns> rhs;
  float variance;  ///< of the residuals that the robust weights kept
};

/// Where the anchor lies in the picture.
struct Placement {
  const Plane& plane;
  const AnchorPixels& pixels;
  const Disc& disc;
  Vec2 centre;
  Mat2 warp;
};

/// The model: anchor - anchor_mean = gain * picture + bias.
struct Exposure {
  float anchor_mean;
  float gain;
  float bias;
};

/// An anchor's sample with its place in the picture, where it has no weight if it is outside.
template <class L>
struct PlacedSample : AnchorSample<L> {
  FT_INLINE PlacedSample(const Placement& at, int step)
      : AnchorSample<L>{at.pixels, at.disc, step},
        picture_x{L::fma(this->x, at.warp.xx, L::fma(this->y, at.warp.xy, at.centre.x))},
        picture_y{L::fma(this->x, at.warp.yx, L::fma(this->y, at.warp.yy, at.centre.y))} {
    this->weight = L::select(covers<L>(at.plane, picture_x, picture_y), this->weight, 0.0F);
  }

  typename L::Float picture_x;
  typename L::Float picture_y;
};

template <class L, class Float = typename L::Float>
FT_INLINE void add_moments(Float* sums, const Float& weight, const Float& t, const Float& i) {
  sums[0] = sums[0] + weight;
  sums[1] = L::fma(weight, t, sums[1]);
  sums[2] = L::fma(weight, i, sums[2]);
  sums[3] = L::fma(weight * t, t, sums[3]);
  sums[4] = L::fma(weight * t, i, sums[4]);
  sums[5] = L::fma(weight * i, i, sums[5]);
}

/// A cheap first look, with half the samples at their nearest whole pixels. Gray levels are counted
/// from `base`, values near them, to keep float sums of squares exact enough.
template <class L>
FT_INLINE Moments glance(const Placement& at, Vec2 base) {
  std::array<typename L::Float, Moments::kSums> sums{};
  FT_UNROLL_BY(3)
  for (int step = 0; step < kAnchorSteps; step += 2) {
    const PlacedSample<L> sample{at, step};
    const auto seen = L::gather(at.plane, L::to_int(L::floor(sample.picture_x + 0.5F)),
                                L::to_int(L::floor(sample.picture_y + 0.5F)));
    add_moments<L>(sums.data(), sample.weight, sample.gray() - base.x, seen - base.y);
  }
  return Moments{L::sum(sums).data()};
}

struct Linearised {
  NormalEquations equations;
  Comparison seen;  ///< with the picture under `exposure`
};

/// Linearises with the mean of the two slopes, which treats anchor and picture alike: as a look
/// changes, the fit is then biased neither way. Cauchy weights leave out what is covered.
template <class L>
FT_INLINE Linearised linearise(const Placement& at, Exposure exposure, float outlier_variance) {
  using Float = typename L::Float;
  constexpr int kMatrix = triangle(kUnknowns, 0);
  // The residual is one more column: its products are the right-hand side and the variance.
  constexpr int kWhole = triangle(kUnknowns + 1, 0);
  constexpr int kCore = kWhole + Moments::kSums;
  std::array<Float, kCore + Moments::kSums> sums{};
  const float half = 0.5F * exposure.gain;
  const Mat2 turn{half * at.warp.xx, half * at.warp.xy, half * at.warp.yx, half * at.warp.yy};
  const float per_outlier = 1 / outlier_variance;
  FT_NO_UNROLL  // unrolled, it outgrows the GPU's instruction cache
  for (int step = 0; step < kAnchorSteps; ++step) {
    const PlacedSample<L> sample{at, step};
    const Interpolated<Float> seen = interpolate<L>(at.plane, sample.picture_x, sample.picture_y);
    const Float t = sample.gray() - exposure.anchor_mean;
    const Float i = L::fma(seen.gray, exposure.gain, exposure.bias);
    add_moments<L>(&sums[kWhole], sample.weight, t, i);
    if (step == kCoreSteps - 1) {
      FT_UNROLL
      for (int k = 0; k < Moments::kSums; ++k) sums[kCore + k] = sums[kWhole + k];
    }

    const Float residual = i - t;
    const Float weight =
        sample.weight * rough_reciprocal<L>(L::fma(residual * residual, per_outlier, 1.0F));
    const Float gx =
        L::fma(seen.slope_x, turn.xx, L::fma(seen.slope_y, turn.yx, sample.half_slope_x()));
    const Float gy =
        L::fma(seen.slope_x, turn.xy, L::fma(seen.slope_y, turn.yy, sample.half_slope_y()));
    const std::array<Float, kUnknowns + 1> column{
        gx, gy, gx * sample.x, gx * sample.y, gy * sample.x, gy * sample.y, t, 1.0F, residual};
    FT_UNROLL
    for (int a = 0; a <= kUnknowns; ++a) {
      const Float weighted = weight * column[a];
      FT_UNROLL
      for (int b = 0; b <= a; ++b)
        sums[triangle(a, b)] = L::fma(weighted, column[b], sums[triangle(a, b)]);
    }
  }
  const auto totals = L::sum(sums);
  NormalEquations equations{};
  FT_UNROLL
  for (int k = 0; k < kMatrix; ++k) equations.matrix[k] = totals[k];
  FT_UNROLL
  for (int k = 0; k < kUnknowns; ++k) equations.rhs[k] = totals[kMatrix + k];
  equations.variance = totals[kMatrix + kUnknowns] / totals[kMatrix - 1] + Moments::kRoundingNoise;
  return {equations, {Moments{&totals[kWhole]}, Moments{&totals[kCore]}}};
}

/// Holds the fit to where it began, more firmly the worse the anchor explains the picture.
FT_INLINE void add_priors(NormalEquations& equations, Vec2 moved, const Mat2& bent) {
  constexpr float kShiftSigma = 0.5F;  // pixels
  constexpr float kWarpSigma = 0.003F;
  const float shift = equations.variance * (1 / square(kShiftSigma));
  const float warp = equations.variance * (1 / square(kWarpSigma));
  const std::array<float, kUnknowns> stiffness{shift, shift, warp, warp, warp, warp, 1, 1e-3F};
  const std::array<float, kUnknowns> excess{moved.x, moved.y,     bent.xx - 1, bent.xy,
                                            bent.yx, bent.yy - 1, 0,           0};
  FT_UNROLL
  for (int k = 0; k < kUnknowns; ++k) {
    equations.matrix[triangle(k, k)] += stiffness[k];
    equations.rhs[k] += stiffness[k] * excess[k];
  }
}

/// One less the core's residual, as a share of its contrast. A flat core borrows some of the
/// disc's contrast, so that the middle of a plain ball still matches.
FT_INLINE float core_likeness(const Comparison& c) {
  constexpr float kBorrowed = 0.2F;
  const float gain = std::sqrt(c.whole.variance_t / c.whole.variance_i);
  const float offset = gain * (c.core.mean_i - c.whole.mean_i) - (c.core.mean_t - c.whole.mean_t);
  const float contrast = c.core.variance_t + square(gain) * c.core.variance_i;
  const float residual = contrast - 2 * gain * c.core.covariance + square(offset);
  return 1 - residual / (contrast + kBorrowed * c.whole.variance_t);
}

}  // namespace detail

/// Starts with the anchor's point at `start`. Gives up at once where a first look correlates less
/// than `hopeless`.
template <class L>
FT_INLINE Fit fit_anchor(const Plane& plane, const AnchorPixels& pixels, const Disc& disc,
                         const Pose& pose, Vec2 start, float hopeless) {
  using namespace detail;
  constexpr int kMaxIterations = 3;
  constexpr float kShortStep = 0.08F;  // pixels; the next would be several times shorter
  constexpr float kMinWeight = 16;     // a tenth of the disc in the picture
  // A residual of two sigmas, and of at least two gray levels, gets half weight.
  constexpr float kOutlierVariances = 4;
  constexpr float kLeastOutlierVariance = 4;

  Fit fit{start, pose.warp};
  if (!plane.contains(start, 2) || !stretches_less_than(pose.warp, kMaxStretch)) return fit;
  Placement at{plane, pixels, disc, start - pose.warp * pose.point, pose.warp};
  const Vec2 base{static_cast<float>(pixels[0] & 255),
                  static_cast<float>(*plane.at(nearest_int(start.x), nearest_int(start.y)))};
  const Moments first = glance<L>(at, base);
  if (first.weight < kMinWeight / 4) return fit;
  fit.likeness = first.correlation();
  fit.contrast = std::sqrt(first.variance_i / first.variance_t);
  if (fit.likeness < hopeless) return fit;

  const Mat2 unwarp = inverse(pose.warp);
  const float gain = 1 / fit.contrast;
  Exposure exposure{base.x + first.mean_t, gain, -gain * (base.y + first.mean_i)};
  float variance = 2 * (1 - fit.likeness) * first.variance_t;
  FT_NO_UNROLL
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    auto [equations, seen] =
        linearise<L>(at, exposure, larger(kOutlierVariances * variance, kLeastOutlierVariance));
    if (seen.whole.weight < kMinWeight) return {start, pose.warp};
    variance = equations.variance;
    fit.likeness = seen.whole.correlation();
    fit.core = core_likeness(seen);
    fit.misfit = variance / seen.whole.variance_t;
    const float firmness =
        smaller_eigenvalue(equations.matrix[0], equations.matrix[1], equations.matrix[2]);
    fit.sigma = std::sqrt(variance / larger(firmness, 1e-6F));
    add_priors(equations, unwarp * (fit.position - start), unwarp * at.warp);
    const auto change = solve<kUnknowns>(equations.matrix, equations.rhs);

    const Vec2 before = fit.position;
    fit.warp = at.warp = at.warp * inverse({1 + change[2], change[3], change[4], 1 + change[5]});
    at.centre = at.centre - at.warp * Vec2{change[0], change[1]};
    fit.position = at.centre + at.warp * pose.point;
    const float regain = 1 / clamp(1 + change[6], 0.5F, 2.0F);
    exposure = {exposure.anchor_mean, exposure.gain * regain, (exposure.bias - change[7]) * regain};
    if (!plane.contains(fit.position, 2) || !stretches_less_than(at.warp, kMaxStretch))
      return {start, pose.warp};
    if (within(fit.position, before, kShortStep)) break;
  }
  return fit;
}

}  // namespace flowtrack::kernels
