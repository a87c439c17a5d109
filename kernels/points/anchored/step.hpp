// A point's step from one frame to the next, chosen among the guide's motions around it.
#pragma once

#include "kernels/points/state.hpp"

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
  // Light that was measured over different areas cannot be compared.
  const bool same_area =
      within(from.aperture.low, to.aperture.low, 0) &&
      std::abs(from.aperture.radius - to.aperture.radius) < 0.1F * to.aperture.radius;
  const float gain = same_area ? std::sqrt(from.variance / to.variance) : 1;
  return {.by_support = threshold::kStepSupport,
          .noise = from.noise_floor(),
          .exposure = {gain, same_area ? from.mean - gain * to.mean : 0},
          .gain_slack = threshold::kStepGain,
          .by_mean = threshold::kStepMean};
}

/// A live point's window, and the motions that may have taken it from the frame before to this one.
///
/// The guide sees more than the window does, so its motion at the point stands unless the point's
/// last one, or one from nearby, fits clearly better. That happens beside an outline.
template <class L>
class ForwardStep {
 public:
  FT_INLINE ForwardStep(const State& state, const Point& point, int level)
      : state_{state},
        point_{point},
        view_{state.view_now(level)},
        window_{cut_patch<L>(state.view_before(level), point.position, state.discs->window)},
        around_{state, point.position, level},
        metric_{step_metric(*state.scene_before, *state.scene)} {}

  [[nodiscard]] FT_INLINE Step best() {
    const Alignment how{.metric = metric_,
                        .shift_sigma = threshold::kStepSigma,
                        .iterations = state_.settings.flow.iterations,
                        .epsilon = state_.settings.flow.epsilon};
    Vec2 guess;
    around_.next_guess(guess);
    FT_NO_UNROLL
    for (bool guided = true;; guided = false) {
      const Motion motion = around_.fit(guess);
      if (guided) guess = motion.at_centre;
      const Fit fit = align(guess, identity_plus(motion.gradient), how);
      if (!guided || !find_rival(fit.misfit, guess))
        return {
            {fit.position - point_.position, motion.gradient}, fit.misfit, fit.contrast, fit.sigma};
    }
  }

 private:
  [[nodiscard]] FT_INLINE Fit align(Vec2 motion, const Mat2& warp, const Alignment& how) const {
    return align_shift<L>(view_, window_, state_.discs->window, point_.position + motion, warp,
                          how);
  }

  /// Replaces `motion`, the guide's, if another beats its `misfit`.
  FT_INLINE bool find_rival(float misfit, Vec2& motion) {
    using namespace threshold;
    // A guess that leaves the picture cannot be tried, and is none the worse for it.
    const float to_beat =
        misfit == Fit::kFailed ? kBlockUnseen : kGuideFavour * misfit - kGuideBonus;
    const Vec2 guided = motion;
    const float apart = kDistinct / view_.scale;
    bool is_own = point_.age > 0 && !within(point_.motion, guided, apart);
    around_.strike_off(guided);
    float least = to_beat;
    Vec2 guess = point_.motion;
    FT_NO_UNROLL
    for (int turn = 1; turn < kGuesses; ++turn, is_own = false) {
      if (!is_own && (to_beat <= 0 || !around_.next_guess(guess))) break;
      const Alignment how{.metric = metric_,
                          .shift_sigma = kStepSigma,
                          .iterations = is_own ? 4 : 2,
                          .hopeless = larger(least, 0.0F) + kRivalSlack};
      const Fit fit = align(guess, {}, how);
      // On a repeating pattern both fit, and the point keeps to its own period.
      const bool repeats =
          is_own && fit.misfit < smaller(misfit + kRepeatSlack, kMatched) && fit.sigma < kFirmSigma;
      if ((repeats || fit.misfit < least) &&
          !within(fit.position - point_.position, guided, 0.75F * apart)) {
        least = repeats ? -1 : fit.misfit;
        motion = fit.position - point_.position;
        if (repeats) break;
      }
      around_.strike_off(guess);
    }
    return least < to_beat;
  }

  const State& state_;
  const Point& point_;
  View view_;
  Patch<L, kWindowSteps> window_;
  Neighbourhood<L> around_;
  Metric metric_;
};

struct Origin {
  Vec2 motion;  ///< that brought it
  float misfit = Fit::kFailed;
};

/// How the thing that is now at `position` came there: by `motion` with its `gradient`, or by
/// another of the guide's.
template <class L>
FT_INLINE Origin step_back(const State& state, Vec2 position, Vec2 motion, const Mat2& gradient,
                           int level) {
  const Disc<kWindowSteps>& disc = state.discs->window;
  const View view = state.view_before(level);
  const auto window = cut_patch<L>(state.view_now(level), position, disc);
  Neighbourhood<L> around{state, position - motion, level};
  Alignment how{step_metric(*state.scene, *state.scene_before), threshold::kBackSigma};
  Origin best;
  float least = 9;
  FT_NO_UNROLL
  for (int turn = 0; turn < threshold::kGuesses; ++turn) {
    const Fit fit = align_shift<L>(view, window, disc, position - motion,
                                   turn == 0 ? identity_plus(-1 * gradient) : Mat2{}, how);
    const float cost = turn == 0 ? threshold::kBackFavour * fit.misfit : fit.misfit;
    if (cost < least) best = {position - fit.position, fit.misfit};
    least = smaller(least, cost);
    how.hopeless = least + threshold::kRivalSlack;
    around.strike_off(motion);
    if (!around.next_guess(motion)) break;
  }
  return best;
}

}  // namespace flowtrack::kernels
