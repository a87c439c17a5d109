// Aligning a patch with a picture: robust Gauss-Newton for a shift, or for an affine warp too.
#pragma once

#include "kernels/points/anchored/patch.hpp"
#include "kernels/points/thresholds.hpp"

namespace flowtrack::kernels {

/// gain * picture + bias gives the patch's gray levels.
struct Exposure {
  float gain = 1;
  float bias = 0;
};

/// How a patch and a picture are compared.
struct Metric {
  float by_support = 1;  ///< see PatchSample
  float noise = 1;       ///< the variance below which two plain patches are alike
  Exposure exposure;     ///< as expected
  float gain_slack = 1;  ///< the factor by which the gain may differ from that, free of cost
  float by_mean = 0;     ///< how much a difference of the means counts
};

struct Alignment {
  Metric metric;
  float shift_sigma = 1;  ///< the prior's sigma for the shift, in pixels
  float warp_sigma = 0;   ///< and for each element of the warp
  int iterations = 3;
  float epsilon = 0.08F;  ///< pixels; a shorter step is the last
  float hopeless = 1e9F;  ///< a first look that misfits more ends it at once
  float variance = 1e9F;  ///< of the inliers' residuals, if it is known to be no more
};

/// A misfit is the residual variance as a share of both sides' own: 0 is alike and 1 unrelated.
struct Fit {
  static constexpr float kFailed = 2;
  Vec2 position;  ///< in pixels of the full size
  Mat2 warp;      ///< from patch to picture
  float misfit = kFailed;
  float core_misfit = kFailed;  ///< of the disc's centre, which tells if the point is covered
  float contrast = 1;           ///< the picture's, as a share of what is expected
  float variance = 0;           ///< of the inliers' residuals
  /// Of the position in its worst direction, in the level's pixels. Errors of a model are alike all
  /// over a patch, so it counts as one sample.
  float sigma = 0;
};

namespace detail {

/// Weighted statistics of patch T against picture I.
struct Moments {
  static constexpr int kSums = 6;
  /// What rounding to 8 bits adds to a variance.
  static constexpr float kRoundingNoise = 1.0F / 12;

  /// From the sums of 1, T, I, TT, TI and II.
  FT_INLINE explicit Moments(const float* sums) : weight{sums[0]} {
    const float share = 1 / larger(weight, 1e-6F);
    mean_t = sums[1] * share;
    mean_i = sums[2] * share;
    variance_t = larger(sums[3] * share - square(mean_t), kRoundingNoise);
    covariance = sums[4] * share - mean_t * mean_i;
    variance_i = larger(sums[5] * share - square(mean_i), kRoundingNoise);
  }

  [[nodiscard]] FT_INLINE float best_gain(float slack) const {
    return clamp(std::sqrt(variance_t / variance_i), 1 / slack, slack);
  }
  [[nodiscard]] FT_INLINE float energy(float gain) const {
    return variance_t + square(gain) * variance_i;
  }
  [[nodiscard]] FT_INLINE float residual(float gain) const {
    return larger(energy(gain) - 2 * gain * covariance, 0.0F);
  }

  float weight;
  float mean_t;
  float mean_i;
  float variance_t;
  float covariance;
  float variance_i;
};

FT_INLINE float misfit(const Moments& m, const Metric& metric) {
  const float gain = m.best_gain(metric.gain_slack);
  const float share = 1 / (m.energy(gain) + metric.noise);
  return share * m.residual(gain) +
         smaller(share * metric.by_mean * square(m.mean_i - m.mean_t), threshold::kAlike);
}

/// A flat core borrows some of the disc's contrast, so that the middle of a plain ball matches.
FT_INLINE float core_misfit(const Moments& whole, const Moments& core, const Metric& metric) {
  constexpr float kBorrowed = 0.2F;
  const float gain = whole.best_gain(metric.gain_slack);
  const float offset = gain * (core.mean_i - whole.mean_i) - (core.mean_t - whole.mean_t);
  return (core.residual(gain) + square(offset)) /
         (core.energy(gain) + kBorrowed * whole.variance_t + metric.noise);
}

template <class L, class Float = typename L::Float>
FT_INLINE void add_moments(Float* sums, const Float& weight, const Float& t, const Float& i) {
  sums[0] = sums[0] + weight;
  sums[1] = L::fma(weight, t, sums[1]);
  sums[2] = L::fma(weight, i, sums[2]);
  sums[3] = L::fma(weight * t, t, sums[3]);
  sums[4] = L::fma(weight * t, i, sums[4]);
  sums[5] = L::fma(weight * i, i, sums[5]);
}

/// A patch, and where it lies in a picture. Gray levels are counted from the patch's own, to keep
/// float sums of squares exact enough.
template <class AnyPatch>
struct Placement {
  const View& view;
  const AnyPatch& patch;
  const Disc<AnyPatch::kSteps>& disc;
  const Metric& metric;
  Vec2 centre;
  Mat2 warp;

  [[nodiscard]] FT_INLINE Vec2 point() const { return centre + warp * patch.point; }
  [[nodiscard]] FT_INLINE bool is_near_picture() const {
    return view.plane.contains(point(), kPatchSlack);
  }
  [[nodiscard]] FT_INLINE bool is_readable() const {
    return is_near_picture() && stretches_less_than(warp, kMaxStretch);
  }
};

/// A sample with its place in the picture, where it has no weight if it is outside.
template <class L>
struct PlacedSample : PatchSample<L> {
  using Float = typename L::Float;

  template <class AnyPatch>
  FT_INLINE PlacedSample(const Placement<AnyPatch>& at, int step)
      : PatchSample<L>{at.patch, at.disc, step, at.metric.by_support},
        picture_x{L::fma(this->x, at.warp.xx, L::fma(this->y, at.warp.xy, at.centre.x))},
        picture_y{L::fma(this->x, at.warp.yx, L::fma(this->y, at.warp.yy, at.centre.y))},
        own{this->gray() - at.patch.gray},
        exposure_{at.metric.exposure.gain, at.metric.exposure.bias - at.patch.gray} {
    this->weight =
        L::select(at.view.aperture.template covers<L>(picture_x, picture_y), this->weight, 0.0F);
  }

  [[nodiscard]] FT_INLINE Float exposed(const Float& seen) const {
    return L::fma(seen, exposure_.gain, exposure_.bias);
  }

  Float picture_x;
  Float picture_y;
  Float own;

 private:
  Exposure exposure_;
};

/// A cheap first look, at the nearest whole pixels and with no more samples than a window has.
template <class L, class AnyPatch>
FT_INLINE Moments glance(const Placement<AnyPatch>& at) {
  std::array<typename L::Float, Moments::kSums> sums{};
  FT_UNROLL_BY(2)
  for (int step = 0; step < AnyPatch::kSteps; step += AnyPatch::kSteps / kWindowSteps) {
    const PlacedSample<L> sample{at, step};
    const auto seen = L::gather(at.view.plane, L::to_int(round_lanes<L>(sample.picture_x)),
                                L::to_int(round_lanes<L>(sample.picture_y)));
    add_moments<L>(sums.data(), sample.weight, sample.own, sample.exposed(seen));
  }
  return Moments{L::sum(sums).data()};
}

/// The unknowns are the shift (2) and the bias, then for an affine fit the change of warp (4) and
/// the gain.
template <int Unknowns>
struct Linearised {
  std::array<float, triangle(Unknowns, 0)> matrix;
  std::array<float, Unknowns> rhs;
  float variance;                                 ///< of the residuals that the robust weights kept
  std::array<float, 2 * Moments::kSums> moments;  ///< the sums of the whole disc, then of its core
};

inline constexpr int kShiftUnknowns = 3;
inline constexpr int kAffineUnknowns = 8;

/// Linearises with the mean of the two slopes, which treats patch and picture alike: as a look
/// changes, the fit is then biased neither way. Cauchy weights leave out what is covered.
template <class L, int Unknowns, class AnyPatch>
FT_INLINE Linearised<Unknowns> linearise(const Placement<AnyPatch>& at, Exposure fitted,
                                         float outlier_variance) {
  using Float = typename L::Float;
  constexpr bool kAffine = Unknowns == kAffineUnknowns;
  constexpr int kMatrix = triangle(Unknowns, 0);
  // The residual is one more column: its products are the right-hand side and the variance.
  constexpr int kWhole = triangle(Unknowns + 1, 0);
  constexpr int kCore = kWhole + (kAffine ? Moments::kSums : 0);
  std::array<Float, kCore + Moments::kSums> sums{};
  const Mat2 turn = (0.5F * fitted.gain * at.metric.exposure.gain) * at.warp;
  const float per_outlier = 1 / outlier_variance;
  constexpr bool kAnchor = AnyPatch::kSteps == kAnchorSteps;
  FT_UNROLL_BY(kAnchor ? 1 : 2)  // more would outgrow the instruction cache
  for (int step = 0; step < AnyPatch::kSteps; ++step) {
    const PlacedSample<L> sample{at, step};
    const Interpolated<Float> seen =
        kAnchor ? bicubic<L>(at.view.plane, sample.picture_x, sample.picture_y)
                : bilinear<L>(at.view.plane, sample.picture_x, sample.picture_y);
    const Float gray = sample.exposed(seen.gray);
    add_moments<L>(&sums[kWhole], sample.weight, sample.own, gray);
    if (kAffine && step == kCoreSteps - 1) {
      FT_UNROLL
      for (int k = 0; k < Moments::kSums; ++k) sums[kCore + k] = sums[kWhole + k];
    }

    const Float residual = L::fma(gray, fitted.gain, fitted.bias) - sample.own;
    const Float weight =
        sample.weight * rough_reciprocal<L>(L::fma(residual * residual, per_outlier, 1.0F));
    const Float gx =
        L::fma(seen.slope_x, turn.xx, L::fma(seen.slope_y, turn.yx, sample.half_slope_x()));
    const Float gy =
        L::fma(seen.slope_x, turn.xy, L::fma(seen.slope_y, turn.yy, sample.half_slope_y()));
    std::array<Float, Unknowns + 1> column;
    if constexpr (kAffine) {
      column = {
          gx,         gy,      1.0F, gx * sample.x, gx * sample.y, gy * sample.x, gy * sample.y,
          sample.own, residual};
    } else {
      column = {gx, gy, 1.0F, residual};
    }
    FT_UNROLL
    for (int a = 0; a <= Unknowns; ++a) {
      const Float weighted = weight * column[a];
      FT_UNROLL
      for (int b = 0; b <= a; ++b)
        sums[triangle(a, b)] = L::fma(weighted, column[b], sums[triangle(a, b)]);
    }
  }
  const auto totals = L::sum(sums);
  const float per_weight = 1 / larger(totals[triangle(2, 2)], 1e-6F);
  Linearised<Unknowns> result{};
  result.variance = totals[kMatrix + Unknowns] * per_weight + Moments::kRoundingNoise;
  FT_UNROLL
  for (int k = 0; k < Moments::kSums; ++k) {
    result.moments[k] = totals[kWhole + k];
    result.moments[Moments::kSums + k] = totals[kCore + k];
  }
  FT_UNROLL
  for (int k = 0; k < kMatrix; ++k) result.matrix[k] = totals[k] * per_weight;
  FT_UNROLL
  for (int k = 0; k < Unknowns; ++k) result.rhs[k] = totals[kMatrix + k] * per_weight;
  return result;
}

/// Holds the fit to where it began, more firmly the worse the patch explains the picture.
template <int Unknowns>
FT_INLINE void add_priors(Linearised<Unknowns>& system, const Alignment& how, Vec2 moved,
                          const Mat2& bent) {
  // What a mere shift will explain is no fault of the patch.
  const auto& a = system.matrix;
  const auto& b = system.rhs;
  const float explained = (a[2] * square(b[0]) - 2 * a[1] * b[0] * b[1] + a[0] * square(b[1])) /
                          (a[0] * a[2] - square(a[1]) + 1e-3F);
  const float variance = larger(system.variance - explained, 0.05F * system.variance);
  const float shift = variance / square(how.shift_sigma);
  const float warp = Unknowns == kAffineUnknowns ? variance / square(how.warp_sigma) : 0;
  const std::array<float, kAffineUnknowns> stiffness{shift, shift, 1e-5F, warp,
                                                     warp,  warp,  warp,  1e-2F};
  const std::array<float, kAffineUnknowns> excess{moved.x, moved.y, 0,           bent.xx - 1,
                                                  bent.xy, bent.yx, bent.yy - 1, 0};
  FT_UNROLL
  for (int k = 0; k < Unknowns; ++k) {
    system.matrix[triangle(k, k)] += stiffness[k];
    system.rhs[k] += stiffness[k] * excess[k];
  }
}

template <class L, int Unknowns, class AnyPatch>
FT_INLINE Fit align(const View& view, const AnyPatch& patch, const Disc<AnyPatch::kSteps>& disc,
                    Vec2 start, const Mat2& warp, const Alignment& how) {
  constexpr float kMinWeight = 0.005F;
  // Two gray levels are never an outlier.
  constexpr float kLeastOutlierVariance = 4;

  Fit fit{start, warp};
  const Vec2 origin = view.scale * start;
  Placement<AnyPatch> at{view, patch, disc, how.metric, origin - warp * patch.point, warp};
  if (!at.is_readable()) return fit;
  const Moments first = glance<L>(at);
  if (first.weight < kMinWeight) return fit;
  fit.misfit = misfit(first, how.metric);
  fit.contrast = std::sqrt(first.variance_i / first.variance_t);
  if (fit.misfit > how.hopeless) return fit;

  const Mat2 unwarp = inverse(warp);
  const float gain = first.best_gain(how.metric.gain_slack);
  Exposure fitted{gain, first.mean_t - gain * first.mean_i};
  float variance = smaller(first.residual(gain), how.variance);
  Linearised<Unknowns> system{};
  std::array<float, 3> firmness{};
  FT_NO_UNROLL
  for (int iteration = 0; iteration < how.iterations; ++iteration) {
    system = linearise<L, Unknowns>(at, fitted,
                                    larger(threshold::kOutlier * variance, kLeastOutlierVariance));
    if (system.moments[0] < kMinWeight) return {start, warp};
    variance = system.variance;
    firmness = {system.matrix[0], system.matrix[1], system.matrix[2]};
    const Vec2 before = at.point();
    add_priors(system, how, unwarp * (before - origin), unwarp * at.warp);
    const auto change = solve<Unknowns>(system.matrix, system.rhs);

    fitted.bias -= change[2];
    if constexpr (Unknowns == kAffineUnknowns) {
      at.warp = at.warp * inverse({1 + change[3], change[4], change[5], 1 + change[6]});
      const float regain = 1 / clamp(1 + change[7], 0.5F, 2.0F);
      fitted = {fitted.gain * regain, fitted.bias * regain};
    }
    at.centre = at.centre - at.warp * Vec2{change[0], change[1]};
    if (!(Unknowns == kAffineUnknowns ? at.is_readable() : at.is_near_picture()))
      return {start, warp};
    if (within(at.point(), before, how.epsilon)) break;
    if constexpr (Unknowns == kAffineUnknowns) {
      float gained = 0;  // of the variance
      FT_UNROLL
      for (int k = 0; k < Unknowns; ++k) gained = std::fma(change[k], system.rhs[k], gained);
      if (gained < threshold::kConverged * variance) break;
    }
  }
  fit.position = (1 / view.scale) * at.point();
  fit.warp = at.warp;
  const Moments whole{system.moments.data()};
  fit.misfit = misfit(whole, how.metric);
  fit.core_misfit = core_misfit(whole, Moments{&system.moments[Moments::kSums]}, how.metric);
  fit.variance = variance;
  fit.sigma = std::sqrt(variance /
                        larger(smaller_eigenvalue(firmness[0], firmness[1], firmness[2]), 1e-6F));
  return fit;
}

}  // namespace detail

/// Shifts the patch's point from `start` to where it fits best.
template <class L, class AnyPatch>
FT_INLINE Fit align_shift(const View& view, const AnyPatch& patch,
                          const Disc<AnyPatch::kSteps>& disc, Vec2 start, const Mat2& warp,
                          const Alignment& how) {
  return detail::align<L, detail::kShiftUnknowns>(view, patch, disc, start, warp, how);
}

/// The same, with the warp and the gain fitted too.
template <class L, class AnyPatch>
FT_INLINE Fit align_affine(const View& view, const AnyPatch& patch,
                           const Disc<AnyPatch::kSteps>& disc, Vec2 start, const Mat2& warp,
                           const Alignment& how) {
  return detail::align<L, detail::kAffineUnknowns>(view, patch, disc, start, warp, how);
}

}  // namespace flowtrack::kernels
