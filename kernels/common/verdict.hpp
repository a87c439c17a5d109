// Correcting a point's step by its anchor, and deciding whether to believe it.
#pragma once

#include "kernels/common/follow.hpp"

namespace flowtrack::kernels {

/// Where a live point is in the new frame, or why it is not.
struct Match {
  Vec2 position;
  Mat2 gradient;            ///< of the motion around it
  float step_variance = 0;  ///< what the step adds to TrackState::uncertainty
  Fit anchor;
  bool confirmed = false;  ///< the anchor fits, and gave the position
  bool worn = false;       ///< it fits far worse than it used to
  Verdict loss = Verdict::none;
};

/// A stored look may be from any time ago, so its contrast and brightness say nothing.
FT_INLINE Alignment anchor_alignment(const State& state, float by_support, float shift_sigma) {
  return {.metric = {.by_support = by_support,
                     .noise = state.scene->noise_floor(),
                     .gain_slack = threshold::kAnchorGain},
          .shift_sigma = shift_sigma,
          .warp_sigma = threshold::kAnchorWarp,
          .hopeless = threshold::kHopeless};
}

/// By how much a point that made `motion` may miss its start when it is tracked back.
FT_INLINE float backward_limit(const State& state, const TrackState& track, Vec2 motion,
                               Vec2 course) {
  using namespace threshold;
  const float roughness = track.has_history() ? track.usual.step_misfit : kFirstStepMisfit;
  return state.settings.backward_limit *
         ((kBackBase + kBackUsual * roughness) * track.pixel() + kBackShare * length(motion) +
          kBackCourse * length(course));
}

template <class L>
class PointJudge {
 public:
  FT_INLINE PointJudge(const State& state, const Point& point, const Step& step)
      : state_{state},
        point_{point},
        step_{step},
        track_{state.tracks[point.slot]},
        dominant_{dominant_motion(state, point.position)},
        course_{step.motion.at_centre - dominant_.at_centre},
        expected_{point.position + dominant_.at_centre + track_.usual.course} {}

  [[nodiscard]] FT_INLINE Match judge() const {
    Match match = stepped();
    match.loss = state_.forbids(match.position, track_.pixel());
    // At the edge, a point that has gone finds a look-alike more easily than it finds nothing.
    if (track_.has_history() && track_.is_steady() &&
        !state_.scene->aperture.contains(expected_, threshold::kGoneBeyondEdge * track_.pixel()))
      match.loss = Verdict::left;
    if (match.loss != Verdict::none) return match;

    const Vec2 stepped = match.position;
    const bool beyond_doubt = correct(match);
    match.loss = state_.forbids(match.position);
    if (match.loss != Verdict::none || beyond_doubt) return match;
    match.loss = objection(match, stepped);
    if (match.loss != Verdict::none && step_.contrast < threshold::kFaded)
      match.loss = Verdict::faded;
    return match;
  }

 private:
  /// From 0 for a point that moves with the picture to 1 for one that goes its own way.
  [[nodiscard]] FT_INLINE float independence() const {
    const float surely = larger(length(course_) - step_.sigma * track_.pixel(), 0.0F);
    return smaller(
        (surely + length(track_.usual.course)) / (threshold::kRigidCourse * track_.pixel()), 1.0F);
  }

  /// The step, and the usual course where the two agree, each weighted by its precision.
  [[nodiscard]] FT_INLINE Match stepped() const {
    using namespace threshold;
    Match match{point_.position + step_.motion.at_centre,
                mix(dominant_.gradient, step_.motion.gradient, independence()),
                square(smaller(step_.sigma, kStepSigma))};
    if (track_.has_history() &&
        within(match.position, expected_, kCourseGate * step_.sigma * track_.pixel())) {
      const float spread = square(track_.usual.swerve / track_.pixel() + kLeastSwerve);
      match.position = mix(expected_, match.position,
                           spread / (spread + kStepVarianceShare * square(step_.sigma)));
      match.step_variance = smaller(match.step_variance, kSpreadGain * spread);
    }
    return match;
  }

  /// Fits the birth anchor, which corrects the position but never vetoes it. Returns whether it
  /// fits as well as ever.
  FT_INLINE bool correct(Match& match) const {
    using namespace threshold;
    const float usual = kClearRatio * track_.usual.baseline + kClearSlack;
    const float sigma = std::sqrt(track_.uncertainty + match.step_variance);
    Alignment how = anchor_alignment(state_, 0, clamp(kPriorWidth * sigma, 0.01F, kAnchorSigma));
    how.warp_sigma = mix(kRigidWarp, kAnchorWarp, independence());
    if (track_.has_history()) how.variance = kOutlierMemory * track_.usual.variance;

    // An edge that passes by drags the window along. So a steady point that fits badly there has a
    // second turn on its own course, where its core may still match exactly.
    bool on_course = false;
    FT_NO_UNROLL
    for (int turn = 0; turn < 2; ++turn) {
      const Fit fit = align_affine<L>(
          state_.view_now(track_.level), state_.patches[point_.slot].looks[0].anchor,
          state_.discs->anchor, turn == 0 ? match.position : expected_,
          identity_plus(turn == 0 ? match.gradient : dominant_.gradient) * track_.warps[0], how);
      on_course = turn == 1 && fit.misfit < kAlike &&
                  fit.core_misfit < smaller(kExactCore, 0.5F * match.anchor.core_misfit);
      if (turn == 0 || on_course) match.anchor = fit;
      if (!track_.is_steady() || fit.misfit <= usual ||
          within(fit.position, expected_, kSteady * track_.pixel()))
        break;
      how.shift_sigma = kSteady;
      how.warp_sigma = kRigidWarp;
      if (!track_.has_history()) how.variance = 1;
    }

    const Fit& fit = match.anchor;
    match.confirmed = on_course || fit.misfit < kConfirm;
    match.worn =
        track_.has_history() && fit.misfit > kWornRatio * track_.usual.baseline + kWornSlack;
    if (match.confirmed) match.position = fit.position;
    return on_course || (match.confirmed && larger(fit.misfit, fit.core_misfit) <= usual);
  }

  /// The evidence that the point is gone, if there is any.
  [[nodiscard]] FT_INLINE Verdict objection(const Match& match, Vec2 stepped) const {
    using namespace threshold;
    const Usual& usual = track_.usual;
    // A change of look and a change of course are each common, but together they are an occluder.
    const float allowed = kStrayBase * track_.pixel() + kSwerves * usual.swerve + track_.allowance;
    if (match.worn && !within(track_.stray + match.position - expected_, {}, allowed))
      return Verdict::covered;

    const Vec2 motion = step_.motion.at_centre;
    const Origin origin = step_back<L>(state_, stepped, motion, track_.level);
    const float limit = backward_limit(state_, track_, motion, course_);
    if (limit > 0 && !within(origin.motion, motion, limit))
      return origin.misfit < 0.5F * smaller(step_.misfit, kBackMisfit) ? Verdict::covered
                                                                       : Verdict::inconsistent;

    if (origin.misfit > kBackMisfit || step_.misfit > kStepMisfit) return Verdict::unmatched;
    if (track_.is_rigid() && match.anchor.core_misfit > kAlike) return Verdict::covered;
    return !match.confirmed && track_.uncertainty > kLostUncertainty ? Verdict::unmatched
                                                                     : Verdict::none;
  }

  const State& state_;
  const Point& point_;
  const Step& step_;
  const TrackState& track_;
  Motion dominant_;
  Vec2 course_;    ///< the step beyond the dominant motion
  Vec2 expected_;  ///< where the usual course leads
};

}  // namespace flowtrack::kernels
