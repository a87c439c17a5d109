// A point's step from one frame to the next, chosen among the guide's motions around it.
#pragma once

#include "kernels/common/state.hpp"

namespace flowtrack::kernels {

/// The five by five blocks of the guide around a point, a lane to each.
template <class L>
class Neighbourhood {
 public:
  using Float = typename L::Float;

  FT_INLINE Neighbourhood(const State& state, Vec2 position, int level)
      : scale_{level_scale(level)} {
    const BlockField& guide = state.guide;
    const Vectors<L> place = lane_grid<L>(5);
    const float stride = level_pixel(level - state.settings.working_level);
    const Vectors<L> own = guide.cell_of<L>({position.x, position.y});
    const Vectors<L> cell = guide.clamped<L>(
        {L::fma(place.x - 2.0F, stride, own.x), L::fma(place.y - 2.0F, stride, own.y)});
    const Vectors<L> centre = guide.centre_of(cell);
    const Vectors<L> motion = guide.motion_of(cell);
    offset_ = {(centre.x - position.x) * scale_, (centre.y - position.y) * scale_};
    motion_ = {motion.x * scale_, motion.y * scale_};
    nearness_ =
        L::select(place.y <= 4.0F,
                  bell<L>(offset_.squared_distance(Vec2{}), threshold::kNeighbourhood), 0.0F);
    untried_ = nearness_;
  }

  /// The nearest block's motion that is unlike all that were struck off, if there is one.
  FT_INLINE bool next_guess(Vec2& motion) const {
    const int lane = L::argmax(untried_);
    motion = (1 / scale_) * motion_.read(lane);
    return L::read(untried_, lane) > 0;
  }

  FT_INLINE void strike_off(Vec2 motion) {
    untried_ = L::select(motion_.squared_distance(scale_ * motion) <= square(threshold::kDistinct),
                         Float{0.0F}, untried_);
  }

  /// The affine motion, about the point, of the blocks that move like `seed`.
  [[nodiscard]] FT_INLINE Motion fit(Vec2 seed) const {
    Motion motion{scale_ * seed};
    FT_NO_UNROLL
    for (int round = 0; round < 2; ++round) {
      const Vectors<L> miss = motion.miss(offset_, motion_);
      const Float agreement = bell<L>(miss.squared_distance(Vec2{}), threshold::kSameSurface);
      motion = refit(motion, offset_, miss, nearness_ * agreement, threshold::kGradientRidge);
    }
    return {(1 / scale_) * motion.at_centre, motion.gradient};
  }

 private:
  float scale_;
  Vectors<L> offset_;
  Vectors<L> motion_;
  Float nearness_;
  Float untried_;
};

/// Successive frames differ only by the change of light in the whole scene.
FT_INLINE Metric step_metric(const Scene& from, const Scene& to) {
  const float gain = std::sqrt(from.variance / to.variance);
  return {.by_support = threshold::kStepSupport,
          .noise = from.noise_floor(),
          .exposure = {gain, from.mean - gain * to.mean},
          .gain_slack = threshold::kStepGain,
          .by_mean = threshold::kStepMean};
}

/// A live point's step from the frame before to this one.
///
/// The guide sees more than the window does, so its motion at the point stands unless the point's
/// last one, or one from nearby, fits clearly better. That happens beside an outline.
template <class L>
FT_INLINE Step step_forward(const State& state, const Point& point, int level) {
  const Disc<kWindowSteps>& disc = state.discs->window;
  const View view = state.view_now(level);
  const auto window = cut_patch<L>(state.view_before(level), point.position, disc);
  Neighbourhood<L> around{state, point.position, level};
  Vec2 guess;
  around.next_guess(guess);
  Motion best = around.fit(guess);
  const Vec2 guided = guess = best.at_centre;
  around.strike_off(guided);

  Alignment how{.metric = step_metric(*state.scene_before, *state.scene),
                .shift_sigma = threshold::kStepSigma,
                .iterations = 2};
  const float apart = threshold::kDistinct * level_pixel(level);
  const bool tries_last = point.age > 0 && !within(point.motion, guided, apart);
  if (Vec2 rival; tries_last || around.next_guess(rival)) {
    float least = 0;
    FT_NO_UNROLL
    for (int turn = 0; turn < threshold::kGuesses; ++turn) {
      const Fit fit = align_shift<L>(view, window, disc, point.position + guess, {}, how);
      const Vec2 motion = fit.position - point.position;
      if (turn == 0) {
        // A guess that leaves the picture cannot be tried, and is none the worse for it.
        least = fit.misfit == Fit::kFailed
                    ? threshold::kBlockUnseen
                    : threshold::kGuideFavour * fit.misfit - threshold::kGuideBonus;
      } else if (fit.misfit < least && !within(motion, guided, 0.75F * apart)) {
        least = fit.misfit;
        best.at_centre = motion;
      }
      around.strike_off(guess);
      guess = point.motion;
      if (!(turn == 0 && tries_last) && !around.next_guess(guess)) break;
    }
    if (!within(best.at_centre, guided, 0)) best.gradient = around.fit(best.at_centre).gradient;
  }

  how.iterations = state.settings.flow.iterations;
  how.epsilon = state.settings.flow.epsilon;
  const Fit fit = align_shift<L>(view, window, disc, point.position + best.at_centre,
                                 identity_plus(best.gradient), how);
  return {{fit.position - point.position, best.gradient}, fit.misfit, fit.contrast, fit.sigma};
}

struct Origin {
  Vec2 motion;  ///< that brought it
  float misfit = Fit::kFailed;
};

/// How the thing that is now at `position` came there: by `motion`, or by another of the guide's.
template <class L>
FT_INLINE Origin step_back(const State& state, Vec2 position, Vec2 motion, int level) {
  const Disc<kWindowSteps>& disc = state.discs->window;
  const View view = state.view_before(level);
  const auto window = cut_patch<L>(state.view_now(level), position, disc);
  Neighbourhood<L> around{state, position - motion, level};
  const Alignment how{step_metric(*state.scene, *state.scene_before), threshold::kBackSigma};
  Origin best;
  float least = 9;
  FT_NO_UNROLL
  for (int turn = 0; turn < threshold::kGuesses; ++turn) {
    const Fit fit = align_shift<L>(view, window, disc, position - motion, {}, how);
    const float cost = turn == 0 ? threshold::kBackFavour * fit.misfit : fit.misfit;
    if (cost < least) best = {position - fit.position, fit.misfit};
    least = smaller(least, cost);
    around.strike_off(motion);
    if (!around.next_guess(motion)) break;
  }
  return best;
}

}  // namespace flowtrack::kernels
