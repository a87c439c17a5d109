// What the points that were found say about the others: the dominant motion, and each region's.
#pragma once

#include "kernels/common/match.hpp"

namespace flowtrack::kernels {

FT_INLINE Vec2 from_centre(const Plane& plane, Vec2 position) {
  return position - 0.5F * Vec2{static_cast<float>(plane.width), static_cast<float>(plane.height)};
}

FT_INLINE Vec2 motion_at(const Motion& motion, const Plane& plane, Vec2 position) {
  return motion.at_centre + motion.gradient * from_centre(plane, position);
}

/// The affine motion that most regions agree on. Too few points to tell leave the frame's shift.
FT_INLINE Motion dominant_motion(const State& state) {
  const Key best = state.tally->best_hypothesis;
  if (best != 0) return state.tally->hypotheses[key_tie_breaker(best)];
  return {state.shift->certain ? state.shift->shift : Vec2{}};
}

/// One item per region: lays its best match out for the fit.
struct CollectVotes {
  State state;

  [[nodiscard]] FT_INLINE static int count() { return kRegions; }

  FT_INLINE void operator()(int region) const {
    const Key vote = state.tally->region_vote[region];
    if (vote == 0) return;
    const Vec2 position = state.previous[key_tie_breaker(vote)].position;
    const Vec2 centred = from_centre(state.now.level[0], position);
    const Vec2 motion = state.matches[key_tie_breaker(vote)].fit.position - position;
    Votes& votes = state.tally->votes;
    votes.x[region] = centred.x;
    votes.y[region] = centred.y;
    votes.dx[region] = motion.x;
    votes.dy[region] = motion.y;
    votes.weight[region] = 1;
  }
};

/// One warp per hypothesis: a similarity through two regions, refitted to those that agree.
struct FitDominantMotion {
  State state;

  [[nodiscard]] FT_INLINE static int count() { return kMotionHypotheses; }

  template <class L>
  FT_INLINE void run(int hypothesis) const {
    constexpr float kMinSupport = 6;
    const Votes& votes = state.tally->votes;
    const int first = next_vote<L>(hypothesis * 157 % kRegions);
    const int second =
        next_vote<L>((first + kRegions / 4 + hypothesis * 61 % (kRegions / 2)) % kRegions);
    if (first == second) return;

    const Vec2 span{votes.x[second] - votes.x[first], votes.y[second] - votes.y[first]};
    const Vec2 spread{votes.dx[second] - votes.dx[first], votes.dy[second] - votes.dy[first]};
    const float zoom = dot(spread, span) / dot(span, span);
    const float turn = dot(spread, {-span.y, span.x}) / dot(span, span);
    Motion motion{{}, {zoom, -turn, turn, zoom}};
    motion.at_centre = Vec2{votes.dx[first], votes.dy[first]} -
                       motion.gradient * Vec2{votes.x[first], votes.y[first]};

    float support = 0;
    float tolerance = 2;  // pixels
    FT_NO_UNROLL
    for (int round = 0; round < 3; ++round, tolerance *= 0.5F) {
      support = refit<L>(motion, tolerance);
    }
    if (!(support >= kMinSupport)) return;
    L::once([&] {
      state.tally->hypotheses[hypothesis] = motion;
      atomic_max(state.tally->best_hypothesis, make_key(support, hypothesis));
    });
  }

 private:
  /// The first region from `start` on, going round, that has a vote; or `start`.
  template <class L>
  [[nodiscard]] FT_INLINE int next_vote(int start) const {
    Key nearest = 0;
    FT_UNROLL_BY(16)
    for (int region = L::first(); region < kRegions; region += L::kStride) {
      const Key nearness = kRegions - (region + kRegions - start) % kRegions;
      if (state.tally->region_vote[region] != 0) nearest = larger(nearest, nearness);
    }
    return (start + kRegions - static_cast<int>(L::maximum(nearest))) % kRegions;
  }

  /// One round of least squares under Tukey's weights. Returns their sum.
  template <class L>
  FT_INLINE float refit(Motion& motion, float tolerance) const {
    using Float = typename L::Float;
    const Votes& votes = state.tally->votes;
    const Mat2& gradient = motion.gradient;
    std::array<Float, 12> sums{};
    FT_UNROLL_BY(8)
    for (int first = 0; first < kRegions; first += kLanes) {
      const Float x = L::load(&votes.x[first]);
      const Float y = L::load(&votes.y[first]);
      const Float ex = L::load(&votes.dx[first]) -
                       L::fma(x, gradient.xx, L::fma(y, gradient.xy, motion.at_centre.x));
      const Float ey = L::load(&votes.dy[first]) -
                       L::fma(x, gradient.yx, L::fma(y, gradient.yy, motion.at_centre.y));
      const Float closeness =
          L::max(L::fma(L::fma(ex, ex, ey * ey), -1 / square(tolerance), 1.0F), 0.0F);
      const Float w = L::load(&votes.weight[first]) * closeness * closeness;
      const std::array<Float, 12> terms{1.0F, x,      x * x,  y,  x * y,  y * y,
                                        ex,   ex * x, ex * y, ey, ey * x, ey * y};
      FT_UNROLL
      for (int k = 0; k < 12; ++k) sums[k] = L::fma(w, terms[k], sums[k]);
    }
    const auto s = L::sum(sums);
    // Votes along one line say nothing of the gradient across it; the ridge leaves that as it is.
    constexpr float kRidge = 100;
    const std::array<float, 6> matrix{s[0] + 1e-3F, s[1], s[2] + kRidge, s[3], s[4], s[5] + kRidge};
    const auto across = solve<3>(matrix, {s[6], s[7], s[8]});
    const auto down = solve<3>(matrix, {s[9], s[10], s[11]});
    motion = {motion.at_centre + Vec2{across[0], down[0]},
              {gradient.xx + across[1], gradient.xy + across[2], gradient.yx + down[1],
               gradient.yy + down[2]}};
    return s[0];
  }
};

/// One item per region: of the motions around it, the one nearest to all the others.
struct FindLocalMotion {
  State state;

  [[nodiscard]] FT_INLINE static int count() { return kRegions; }

  FT_INLINE void operator()(int region) const {
    constexpr int kAround = 9;
    const Votes& votes = state.tally->votes;
    const Motion dominant = dominant_motion(state);
    std::array<Vec2, kAround> motions{};
    std::array<float, kAround> weights{};
    FT_UNROLL
    for (int i = 0; i < kAround; ++i) {
      const int column = region % kRegionColumns + i % 3 - 1;
      const int row = region / kRegionColumns + i / 3 - 1;
      if (column < 0 || column >= kRegionColumns || row < 0 || row >= kRegionRows) continue;
      const int other = row * kRegionColumns + column;
      weights[i] = votes.weight[other];
      motions[i] = Vec2{votes.dx[other], votes.dy[other]} - dominant.at_centre -
                   dominant.gradient * Vec2{votes.x[other], votes.y[other]};
    }
    // The dominant motion has a say too, so that a lone wrong point cannot confirm itself.
    constexpr float kDominantWeight = 1.25F;
    const auto disagreement = [&](Vec2 motion) {
      float sum = kDominantWeight * (std::abs(motion.x) + std::abs(motion.y));
      FT_UNROLL
      for (int i = 0; i < kAround; ++i) {
        sum += weights[i] * (std::abs(motion.x - motions[i].x) + std::abs(motion.y - motions[i].y));
      }
      return sum;
    };
    Vec2 best;
    float least = disagreement(best);
    FT_UNROLL
    for (int i = 0; i < kAround; ++i) {
      const float sum = disagreement(motions[i]);
      if (weights[i] > 0 && sum < least) {
        least = sum;
        best = motions[i];
      }
    }
    state.tally->local_motion[region] = best;
  }
};

}  // namespace flowtrack::kernels
