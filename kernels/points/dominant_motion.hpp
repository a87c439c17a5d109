// The dominant motion: that of a plane, which most of the picture shares.
#pragma once

#include "kernels/points/state.hpp"

namespace flowtrack::kernels {

FT_INLINE Vec2 picture_centre(const State& state) {
  return 0.5F * as_vec2(state.now.level[0].width, state.now.level[0].height);
}

/// How the picture moved around `position` of the frame before.
FT_INLINE Motion dominant_motion(const State& state, Vec2 position) {
  return state.tally->dominant.around(position - picture_centre(state));
}

FT_INLINE int region_of(const Plane& plane, Vec2 position) {
  const int x = clamp(nearest_int(position.x), 0, plane.width - 1);
  const int y = clamp(nearest_int(position.y), 0, plane.height - 1);
  return y * kRegionRows / plane.height * kRegionColumns + x * kRegionColumns / plane.width;
}

/// Offers a row's step as the motion of its region.
FT_INLINE void vote(const State& state, int row, const Step& step) {
  if (step.misfit > threshold::kAlike) return;
  atomic_max(state.tally->region_vote[region_of(state.now.level[0], state.previous[row].position)],
             make_key(1 / (step.sigma + 1e-3F), row));
}

/// One warp: RANSAC over the regions' votes, and least squares over those that agree.
struct FitDominantMotion {
  State state;

  [[nodiscard]] FT_INLINE static int count() { return 1; }

  template <class L>
  FT_INLINE void run(int /*item*/) const {
    FT_UNROLL_BY(8)
    for (int region = L::first(); region < kRegions; region += L::kStride) collect_vote(region);
    L::once([] {});  // the lanes now read each other's votes
    float tolerance = threshold::kDominantTolerance * state.pixel();
    PlanarMotion motion{best_similarity<L>(tolerance)};
    FT_NO_UNROLL
    for (int round = 0; round < 3; ++round, tolerance *= 0.5F) refit<L>(motion, tolerance);
    L::once([&] { state.tally->dominant = motion; });
  }

 private:
  /// The region's firmest step or, less precise, the guide's motion in its middle.
  FT_INLINE void collect_vote(int region) const {
    constexpr float kGuideWeight = 0.1F;
    constexpr float kFirst = kBlockCentre / kBlockPitch;
    const BlockField& guide = state.guide;
    const int column = (2 * (region % kRegionColumns) + 1) * guide.columns / (2 * kRegionColumns);
    const int row = (2 * (region / kRegionColumns) + 1) * guide.rows / (2 * kRegionRows);
    Vec2 position = guide.pitch() * (as_vec2(column, row) + Vec2{kFirst, kFirst});
    Vec2 motion{guide.dx[row * guide.columns + column], guide.dy[row * guide.columns + column]};
    const Key vote = state.tally->region_vote[region];
    if (vote != 0) {
      position = state.previous[key_tie_breaker(vote)].position;
      motion = state.steps[key_tie_breaker(vote)].motion.at_centre;
    }
    Votes& votes = state.tally->votes;
    votes.x[region] = position.x - picture_centre(state).x;
    votes.y[region] = position.y - picture_centre(state).y;
    votes.dx[region] = motion.x;
    votes.dy[region] = motion.y;
    votes.weight[region] = vote != 0 ? 1 : kGuideWeight;
  }

  /// Each lane tries the similarity through two regions that lie far apart.
  template <class L>
  [[nodiscard]] FT_INLINE Motion best_similarity(float tolerance) const {
    using Float = typename L::Float;
    static_assert(std::has_single_bit(unsigned{kRegions}));
    const Votes& votes = state.tally->votes;
    const auto lane = L::to_int(L::index());
    const auto first = lane * 157 & (kRegions - 1);
    const auto second = (first + (lane * 61 & (kRegions / 2 - 1)) + kRegions / 4) & (kRegions - 1);
    const auto of_first = [&](const auto& values) { return L::gather(values.data(), first); };
    const auto gap = [&](const auto& values) {
      return L::gather(values.data(), second) - of_first(values);
    };
    const Vectors<L> span{gap(votes.x), gap(votes.y)};
    const Vectors<L> spread{gap(votes.dx), gap(votes.dy)};
    const Float scale = 1.0F / (span.squared_distance(Vec2{}) + 1.0F);
    const Float zoom = L::fma(spread.x, span.x, spread.y * span.y) * scale;
    const Float turn = (spread.y * span.x - spread.x * span.y) * scale;
    const Vectors<L> shift{
        of_first(votes.dx) - zoom * of_first(votes.x) + turn * of_first(votes.y),
        of_first(votes.dy) - turn * of_first(votes.x) - zoom * of_first(votes.y)};
    Float support = 0.0F;
    FT_UNROLL_BY(8)
    for (int i = 0; i < kRegions; i += 3) {
      const Vectors<L> motion{L::fma(zoom, votes.x[i], L::fma(turn, -votes.y[i], shift.x)),
                              L::fma(turn, votes.x[i], L::fma(zoom, votes.y[i], shift.y))};
      support = L::fma(tukey<L>(motion.squared_distance(Vec2{votes.dx[i], votes.dy[i]}), tolerance),
                       votes.weight[i], support);
    }
    const int best = L::argmax(support);
    const Vec2 slope = Vectors<L>{zoom, turn}.read(best);
    return {shift.read(best), {slope.x, -slope.y, slope.y, slope.x}};
  }

  template <class L, class Float = typename L::Float>
  FT_INLINE static Float tukey(const Float& squared_miss, float tolerance) {
    return square(L::max(L::fma(squared_miss, -1 / square(tolerance), 1.0F), 0.0F));
  }

  /// One round of least squares under Tukey's weights.
  template <class L>
  FT_INLINE void refit(PlanarMotion& motion, float tolerance) const {
    using Float = typename L::Float;
    constexpr int kUnknowns = 8;
    constexpr int kMatrix = triangle(kUnknowns, 0);
    const Votes& votes = state.tally->votes;
    // Places are counted in half pictures, to keep the sums alike in size.
    const float unit = 1 / length(picture_centre(state));
    std::array<Float, kMatrix + kUnknowns> sums{};
    FT_UNROLL_BY(4)
    for (int first = 0; first < kRegions; first += kLanes) {
      const Vectors<L> p{L::load(&votes.x[first]), L::load(&votes.y[first])};
      const Float swell = L::fma(p.x, motion.tilt.x, p.y * motion.tilt.y);
      const Vectors<L> miss = motion.affine.miss<L>(
          p, {L::load(&votes.dx[first]) - swell * p.x, L::load(&votes.dy[first]) - swell * p.y});
      const Float w =
          L::load(&votes.weight[first]) * tukey<L>(miss.squared_distance(Vec2{}), tolerance);
      const Float x = p.x * unit;
      const Float y = p.y * unit;
      const std::array<Float, kUnknowns + 1> across{1.0F, x,     y,     0.0F,  0.0F,
                                                    0.0F, x * x, x * y, miss.x};
      const std::array<Float, kUnknowns + 1> down{0.0F, 0.0F,  0.0F,  1.0F,  x,
                                                  y,    x * y, y * y, miss.y};
      FT_UNROLL
      for (int a = 0; a <= kUnknowns; ++a) {
        FT_UNROLL
        for (int b = 0; b <= smaller(a, kUnknowns - 1); ++b) {
          Float& sum = sums[triangle(a, b)];
          if (a / 3 != 1 && b / 3 != 1) sum = L::fma(w * across[a], across[b], sum);
          if (b >= 3) sum = L::fma(w * down[a], down[b], sum);
        }
      }
    }
    const auto totals = L::sum(sums);
    std::array<float, kMatrix> matrix{};
    std::array<float, kUnknowns> rhs{};
    FT_UNROLL
    for (int k = 0; k < kMatrix; ++k) matrix[k] = totals[k];
    FT_UNROLL
    for (int k = 0; k < kUnknowns; ++k) {
      // The ridge leaves as it is what the votes say nothing of.
      matrix[triangle(k, k)] += k < 6 ? 1e-3F : 0.02F;
      rhs[k] = totals[kMatrix + k];
    }
    const auto c = solve<kUnknowns>(matrix, rhs);
    const Mat2& g = motion.affine.gradient;
    motion = {{motion.affine.at_centre + Vec2{c[0], c[3]},
               {g.xx + unit * c[1], g.xy + unit * c[2], g.yx + unit * c[4], g.yy + unit * c[5]}},
              motion.tilt + square(unit) * Vec2{c[6], c[7]}};
  }
};

}  // namespace flowtrack::kernels
