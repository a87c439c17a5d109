// Anchors: stored looks of a point, and the fit of one to a later picture.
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

  [[nodiscard]] FT_INLINE Float gray() const { return L::to_float(word & 255); }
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

/// Stores the look of `plane` around `point`.
template <class L>
FT_INLINE Pose capture_anchor(const Plane& plane, Vec2 point, const Disc& disc,
                              AnchorPixels& pixels) {
  const Vec2 centre{std::floor(point.x + 0.5F), std::floor(point.y + 0.5F)};
  for (int first = 0; first < kAnchorSamples; first += kLanes) {
    const auto x = L::load(&disc.x[first]) + centre.x;
    const auto y = L::load(&disc.y[first]) + centre.y;
    const auto rows = L::gather_rows(plane, L::to_int(x) - 1, L::to_int(y) - 1);
    const auto pixel = [&](int row, int column) { return rows[row] >> 8 * column & 255; };
    L::store(AnchorSample<L>::pack(pixel(1, 1), pixel(1, 2) - pixel(1, 0),
                                   pixel(2, 1) - pixel(0, 1), covers<L>(plane, x, y)),
             &pixels[first]);
  }
  return {point - centre, {}};
}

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

/// The picture at an anchor's samples.
template <class L>
struct Patch {
  std::array<typename L::Float, kAnchorSteps> gray;
  std::array<typename L::Float, kAnchorSteps> slope_x;  ///< along the anchor's axes
  std::array<typename L::Float, kAnchorSteps> slope_y;
  std::array<typename L::Float, kAnchorSteps> weight;
};

struct Comparison {
  Moments whole;
  Moments core;
};

/// Gray levels are taken from `base`, a value near them, to keep float sums of squares exact
/// enough.
template <class L>
FT_INLINE Comparison sample_patch(const Plane& plane, const AnchorPixels& pixels, const Disc& disc,
                                  Vec2 centre, const Mat2& warp, Vec2 base, Patch<L>& patch) {
  using Float = typename L::Float;
  std::array<Float, 2 * Moments::kSums> sums{};
  FT_UNROLL
  for (int step = 0; step < kAnchorSteps; ++step) {
    const AnchorSample<L> sample{pixels, disc, step};
    const Float x = L::fma(sample.x, warp.xx, L::fma(sample.y, warp.xy, centre.x));
    const Float y = L::fma(sample.x, warp.yx, L::fma(sample.y, warp.yy, centre.y));
    const Float w = L::select(covers<L>(plane, x, y), sample.weight, 0.0F);
    const Float t = sample.gray() - base.x;
    const Interpolated<Float> seen = interpolate<L>(plane, x, y);
    const Float i = seen.gray - base.y;
    patch.gray[step] = i;
    patch.slope_x[step] = L::fma(seen.slope_x, warp.xx, seen.slope_y * warp.yx);
    patch.slope_y[step] = L::fma(seen.slope_x, warp.xy, seen.slope_y * warp.yy);
    patch.weight[step] = w;
    sums[0] = sums[0] + w;
    sums[1] = L::fma(w, t, sums[1]);
    sums[2] = L::fma(w, i, sums[2]);
    sums[3] = L::fma(w * t, t, sums[3]);
    sums[4] = L::fma(w * t, i, sums[4]);
    sums[5] = L::fma(w * i, i, sums[5]);
    if (step == kCoreSteps - 1) {
      FT_UNROLL
      for (int k = 0; k < Moments::kSums; ++k) sums[Moments::kSums + k] = sums[k];
    }
  }
  const auto totals = L::sum(sums);
  return {Moments{totals.data()}, Moments{&totals[Moments::kSums]}};
}

/// Unknowns of a fit: shift (2), change of warp (4), contrast and brightness.
inline constexpr int kUnknowns = 8;

struct NormalEquations {
  std::array<float, triangle(kUnknowns, 0)> matrix;
  std::array<float, kUnknowns> rhs;
  float variance;  ///< of the residuals that the robust weights kept
};

/// How picture values map to the anchor's, less its mean.
struct Exposure {
  float gain;
  float bias;
};

/// Linearises with the mean of the two slopes, which treats anchor and picture alike: as a look
/// changes, the fit is then biased neither way. Cauchy weights leave out what is covered.
template <class L>
FT_INLINE NormalEquations linearise(const AnchorPixels& pixels, const Disc& disc,
                                    const Patch<L>& patch, float anchor_mean, Exposure exposure,
                                    float outlier_variance) {
  using Float = typename L::Float;
  constexpr int kMatrix = triangle(kUnknowns, 0);
  // The residual is one more column: its products are the right-hand side and the variance.
  std::array<Float, triangle(kUnknowns + 1, 0)> sums{};
  FT_UNROLL
  for (int step = 0; step < kAnchorSteps; ++step) {
    const AnchorSample<L> sample{pixels, disc, step};
    const Float t = sample.gray() - anchor_mean;
    const Float residual = L::fma(patch.gray[step], exposure.gain, exposure.bias) - t;
    const Float weight =
        patch.weight[step] / L::fma(residual * residual, 1 / outlier_variance, 1.0F);
    const Float gx = L::fma(patch.slope_x[step], 0.5F * exposure.gain, sample.half_slope_x());
    const Float gy = L::fma(patch.slope_y[step], 0.5F * exposure.gain, sample.half_slope_y());
    const std::array<Float, kUnknowns + 1> column{
        gx, gy, gx * sample.x, gx * sample.y, gy * sample.x, gy * sample.y, t, 1.0F, residual};
    FT_UNROLL
    for (int a = 0; a <= kUnknowns; ++a) {
      const Float weighted = weight * column[a];
      FT_UNROLL
      for (int b = 0; b <= a; ++b) {
        sums[triangle(a, b)] = L::fma(weighted, column[b], sums[triangle(a, b)]);
      }
    }
  }
  const auto totals = L::sum(sums);
  NormalEquations equations{};
  FT_UNROLL
  for (int k = 0; k < kMatrix; ++k) equations.matrix[k] = totals[k];
  FT_UNROLL
  for (int k = 0; k < kUnknowns; ++k) equations.rhs[k] = totals[kMatrix + k];
  equations.variance = totals[kMatrix + kUnknowns] / totals[kMatrix - 1] + Moments::kRoundingNoise;
  return equations;
}

/// Holds the fit to where it began, more firmly the worse the anchor explains the picture.
FT_INLINE void add_priors(NormalEquations& equations, Vec2 moved, const Mat2& bent) {
  constexpr float kShiftSigma = 0.5F;  // pixels
  constexpr float kWarpSigma = 0.0025F;
  const float shift = equations.variance / square(kShiftSigma);
  const float warp = equations.variance / square(kWarpSigma);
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

/// Fits an anchor to `plane` under an affine warp, gain and bias, starting with its point at
/// `start`. Gives up at once where the first look correlates less than `hopeless`.
template <class L>
FT_INLINE Fit fit_anchor(const Plane& plane, const AnchorPixels& pixels, const Disc& disc,
                         const Pose& pose, Vec2 start, float hopeless) {
  using namespace detail;
  constexpr int kMaxIterations = 4;
  constexpr float kShortStep = 0.03F;  // pixels; the next would be several times shorter
  constexpr float kMinWeight = 16;     // a tenth of the disc in the picture
  // A residual of two sigmas, and of at least two gray levels, gets half weight.
  constexpr float kOutlierVariances = 4;
  constexpr float kLeastOutlierVariance = 4;
  Fit fit{start, pose.warp};
  if (!plane.contains(start, 2) || !stretches_less_than(pose.warp, kMaxStretch)) return fit;
  const Mat2 unwarp = inverse(pose.warp);
  const Vec2 base{static_cast<float>(pixels[0] & 255),
                  static_cast<float>(*plane.at(nearest_int(start.x), nearest_int(start.y)))};
  Exposure exposure{};
  float anchor_mean = 0;
  float variance = 0;
  FT_NO_UNROLL
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    Patch<L> patch;
    Vec2 centre = fit.position - fit.warp * pose.point;
    const Comparison seen = sample_patch<L>(plane, pixels, disc, centre, fit.warp, base, patch);
    if (seen.whole.weight < kMinWeight) return {start, pose.warp};
    fit.likeness = seen.whole.correlation();
    fit.core = core_likeness(seen);
    fit.contrast = std::sqrt(seen.whole.variance_i / seen.whole.variance_t);
    if (iteration == 0) {
      if (fit.likeness < hopeless) return fit;
      exposure = {1 / fit.contrast, -seen.whole.mean_i / fit.contrast};
      anchor_mean = base.x + seen.whole.mean_t;
      variance = 2 * (1 - fit.likeness) * seen.whole.variance_t;
    }

    const float outlier_variance = larger(kOutlierVariances * variance, kLeastOutlierVariance);
    NormalEquations equations =
        linearise<L>(pixels, disc, patch, anchor_mean, exposure, outlier_variance);
    variance = equations.variance;
    fit.misfit = variance / seen.whole.variance_t;
    const float firmness =
        smaller_eigenvalue(equations.matrix[0], equations.matrix[1], equations.matrix[2]);
    fit.sigma = std::sqrt(variance / larger(firmness, 1e-6F));
    add_priors(equations, unwarp * (fit.position - start), unwarp * fit.warp);
    const auto change = solve<kUnknowns>(equations.matrix, equations.rhs);

    const Vec2 before = fit.position;
    fit.warp = fit.warp * inverse({1 + change[2], change[3], change[4], 1 + change[5]});
    centre = centre - fit.warp * Vec2{change[0], change[1]};
    fit.position = centre + fit.warp * pose.point;
    const float regain = 1 / clamp(1 + change[6], 0.5F, 2.0F);
    exposure = {exposure.gain * regain, (exposure.bias - change[7]) * regain};
    if (!plane.contains(fit.position, 2) || !stretches_less_than(fit.warp, kMaxStretch)) {
      return {start, pose.warp};
    }
    if (within(fit.position, before, kShortStep)) break;
  }
  return fit;
}

}  // namespace flowtrack::kernels
