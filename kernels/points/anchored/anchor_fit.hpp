// Fitting each point's birth anchor, which corrects a live point's step and finds a lost point.
#pragma once

#include "kernels/points/anchored/recover.hpp"
#include "kernels/points/dominant_motion.hpp"

namespace flowtrack::kernels {

template <class L>
class AnchorFit {
 public:
  FT_INLINE AnchorFit(const State& state, int row)
      : state_{state},
        point_{state.previous[row]},
        step_{state.steps[row]},
        track_{state.tracks[point_.slot]},
        dominant_{dominant_motion(state, point_.position)},
        course_{usual_course()},
        expected_{point_.position + dominant_.at_centre + course_} {}

  [[nodiscard]] FT_INLINE Match match() const {
    using namespace threshold;
    const bool live = point_.is_followed();
    Match match = live ? stepped() : carried();
    if (match.loss != Verdict::none) return match;

    // Noise, or an edge that passes by, drags the window away. So a steady point that fits badly
    // there has a second turn on its own course, where it may fit as ever, or its core exactly.
    Alignment how = live ? correction(match) : return_alignment(state_);
    bool on_course = false;
    FT_NO_UNROLL
    for (int turn = 0; turn < 2; ++turn) {
      const Fit fit = align_affine<L>(
          state_.view_now(track_.level), state_.patches[point_.slot].looks[0].anchor,
          state_.discs->anchor, turn == 0 ? match.position : expected_,
          identity_plus(turn == 0 ? match.gradient : dominant_.gradient) * track_.warps[0], how);
      const bool core_is_exact =
          fit.misfit < kAlike &&
          fit.core_misfit < smaller(kExactCore, 0.5F * match.anchor.core_misfit);
      on_course = turn == 1 && (core_is_exact || (track_.has_history() &&
                                                  fit.misfit < kGuideFavour * match.anchor.misfit &&
                                                  fit.misfit <= usual_misfit()));
      if (turn == 0 || on_course) match.anchor = fit;
      if (!live || !track_.is_steady() || fit.misfit <= usual_misfit() ||
          within(fit.position, expected_, kSteady * track_.pixel()))
        break;
      how.shift_sigma = kSteady;
      how.warp_sigma = kRigidWarp;
      if (!track_.has_history()) how.variance = 1;
    }
    return live ? corrected(match, on_course) : sighted(match);
  }

 private:
  /// Where the dominant motion jumps from one surface to another and the point moves on as before,
  /// its course is counted from the new one.
  [[nodiscard]] FT_INLINE Vec2 usual_course() const {
    const Vec2 jump = dominant_.at_centre - track_.last_dominant;
    const Vec2 change = step_.motion.at_centre - point_.motion;
    const bool is_left_behind = point_.is_followed() && track_.has_history() &&
                                !within(jump, {}, threshold::kDistinct * track_.pixel()) &&
                                within(change, {}, 0.5F * length(change - jump));
    return is_left_behind ? track_.usual.course - jump : track_.usual.course;
  }

  [[nodiscard]] FT_INLINE float usual_misfit() const {
    return threshold::kClearRatio * track_.usual.baseline + threshold::kClearSlack;
  }

  /// From 0 for a point that moves with the picture to 1 for one that goes its own way.
  [[nodiscard]] FT_INLINE float independence(Vec2 course) const {
    const float surely = larger(length(course) - step_.sigma * track_.pixel(), 0.0F);
    return smaller(
        (surely + length(track_.usual.course)) / (threshold::kRigidCourse * track_.pixel()), 1.0F);
  }

  /// How much a fast pan may have blurred a point of the background, and so biased its sharp
  /// anchor.
  [[nodiscard]] FT_INLINE float smear(Vec2 course) const {
    return (1 - independence(course)) *
           square(length(dominant_.at_centre) / (threshold::kBlurSpeed * track_.pixel()));
  }

  /// The step, and the usual course where the two agree, each weighted by its precision.
  [[nodiscard]] FT_INLINE Match stepped() const {
    using namespace threshold;
    const Vec2 motion = step_.motion.at_centre;
    const Vec2 course = motion - dominant_.at_centre;
    // The guide's gradient is false at an outline, and a corner's anchor cannot undo a false scale.
    const float own_share = independence(course) * (track_.has_history() ? kGuideWarpShare : 1);
    Match match{.position = point_.position + motion,
                .motion = motion,
                .gradient = mix(dominant_.gradient, step_.motion.gradient, own_share),
                .course = course,
                .usual_course = course_,
                .step_variance = square(smaller(step_.sigma, kStepSigma))};
    if (track_.has_history() &&
        within(match.position, expected_, kCourseGate * step_.sigma * track_.pixel())) {
      const float spread = square(track_.usual.swerve / track_.pixel() + kLeastSwerve);
      match.position = mix(expected_, match.position,
                           spread / (spread + kStepVarianceShare * square(step_.sigma)));
      match.step_variance = smaller(match.step_variance, kSpreadGain * spread);
    }
    match.arrival = match.position;
    if (state_.scene->blank_frames > 0) {
      match.loss = Verdict::faded;
      return match;
    }
    match.loss = state_.forbids(match.position, track_.pixel());
    // At the edge, a point that has gone finds a look-alike more easily than it finds nothing.
    if (track_.has_history() && track_.is_steady() &&
        !state_.scene->aperture.contains(expected_, kGoneBeyondEdge * track_.pixel()))
      match.loss = Verdict::left;
    return match;
  }

  /// The anchor may move a point by about as much as its steps may have drifted.
  [[nodiscard]] FT_INLINE Alignment correction(const Match& match) const {
    using namespace threshold;
    const float sigma = std::sqrt(track_.uncertainty + match.step_variance);
    Alignment how = anchor_alignment(state_, 0, clamp(kPriorWidth * sigma, 0.01F, kAnchorSigma));
    how.shift_sigma = track_.is_rigid() ? larger(how.shift_sigma, kRigidSigma)
                                        : how.shift_sigma / (1 + smear(match.course));
    how.warp_sigma =
        mix(kRigidWarp, track_.is_rigid() ? kExactWarp : kAnchorWarp, independence(match.course));
    if (track_.has_history()) how.variance = kOutlierMemory * track_.usual.variance;
    return how;
  }

  /// The anchor corrects the position, but never vetoes it. If it fits as well as ever, there is no
  /// doubt.
  [[nodiscard]] FT_INLINE Match corrected(Match match, bool on_course) const {
    using namespace threshold;
    const Fit& fit = match.anchor;
    // What noise does to two successive frames is no change of look.
    const float noise = track_.has_history() ? track_.usual.step_misfit : step_.misfit;
    const bool is_steady = track_.has_history() && track_.is_steady();
    match.confirmed = on_course || fit.misfit < kConfirm + noise + (is_steady ? kSteadyCredit : 0);
    match.worn =
        track_.has_history() && fit.misfit > kWornRatio * track_.usual.baseline + kWornSlack;
    if (match.confirmed) match.position = fit.position;
    match.swerve = match.position - expected_;
    match.loss = state_.forbids(match.position);
    const bool is_clear =
        on_course || (match.confirmed && larger(fit.misfit, fit.core_misfit) <= usual_misfit());
    match.doubtful = match.loss == Verdict::none && !is_clear;
    return match;
  }

  /// Where a lost point is expected. After a while, a detected one is looked for only now and then.
  [[nodiscard]] FT_INLINE Match carried() const {
    using namespace threshold;
    const bool with_picture = track_.moves_with_picture(state_.pixel()) && !state_.scene->blind;
    const Motion motion = with_picture ? dominant_ : Motion{point_.motion};
    Match match{point_.position + motion.at_centre, motion.at_centre, motion.gradient};
    const bool has_turn =
        point_.added || track_.frames_lost <= kEagerFrames || track_.frames_lost % kLookEvery == 0;
    match.loss = has_turn && !state_.scene->cut
                     ? state_.forbids(match.position, kNear * track_.pixel())
                     : Verdict::unmatched;
    return match;
  }

  [[nodiscard]] FT_INLINE Match sighted(Match match) const {
    const Fit& fit = match.anchor;
    match.doubtful = fit.misfit <= threshold::kDirectMisfit &&
                     within(fit.position, match.position, threshold::kNear * track_.pixel()) &&
                     is_likely_return(state_, track_, 0, fit, match.position);
    match.loss = match.doubtful ? Verdict::none : Verdict::unmatched;
    match.arrival = fit.position;
    return match;
  }

  const State& state_;
  const Point& point_;
  const Step& step_;
  const TrackState& track_;
  Motion dominant_;
  Vec2 course_;
  Vec2 expected_;  ///< where that leads
};

/// One warp per row.
struct FitAnchors {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  template <class L>
  FT_INLINE void run(int row) const {
    if (!state.previous[row].is_tracked()) return;
    const Match match = AnchorFit<L>{state, row}.match();
    L::once([&] { state.matches[row] = match; });
  }
};

}  // namespace flowtrack::kernels
