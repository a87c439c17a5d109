// How a point's state follows from what was seen of it.
#pragma once

#include "kernels/points/state.hpp"

namespace flowtrack::kernels {

/// High only where the birth anchor fits, its core too, and pins the point down in every direction.
FT_INLINE float quality_of(const Fit& birth) {
  const float unconfirmed =
      1 - smaller(larger(birth.misfit, birth.core_misfit), threshold::kHopeless);
  return unconfirmed / (1 + square(smaller(birth.sigma / threshold::kVagueSigma, 1.0F)));
}

/// While the anchor is worn, the point may be on its way with something else; so what is usual is
/// kept as it was, and the stray from it is added up.
FT_INLINE void learn_course(TrackState& track, Vec2 course, bool worn, float rate) {
  using namespace threshold;
  Usual& usual = track.usual;
  const Vec2 swerve = course - usual.course;
  track.stray = worn ? track.stray + swerve : Vec2{};
  track.allowance =
      worn ? track.allowance + kSwerves * usual.swerve + kStrayCourse * length(usual.course) : 0;
  if (worn) return;
  usual.course = mix(usual.course, course, larger(kCourseRate, rate));
  usual.swerve = mix(usual.swerve, length(swerve), larger(kSwerveRate, rate));
}

/// After a step that was believed. `course` is the motion beyond the dominant one.
FT_INLINE void learn(TrackState& track, const Step& step, const Match& match, Vec2 course) {
  using namespace threshold;
  // Plain means at first, running ones later.
  constexpr int kEnoughSteps = 100;
  track.steps = smaller(track.steps + 1, kEnoughSteps);
  const float plain = 1 / static_cast<float>(track.steps);
  const float rate = larger(kUsualRate, plain);
  const float misfit = smaller(match.anchor.misfit, 1.0F);
  Usual& usual = track.usual;
  usual.step_misfit = mix(usual.step_misfit, step.misfit, rate);
  if (track.steps > 1)
    usual.least_step_misfit = smaller(usual.least_step_misfit, usual.step_misfit);
  const bool falls = track.steps == 1 || misfit < usual.baseline;
  usual.baseline = mix(usual.baseline, misfit,
                       falls        ? rate
                       : match.worn ? kWornRate
                                    : kBaselineRate);
  if (match.anchor.variance > 0) usual.variance = mix(usual.variance, match.anchor.variance, rate);
  track.last_dominant = match.motion - match.course;
  usual.course = match.usual_course;
  learn_course(track, course, match.worn, plain);

  track.turn(match.gradient);
  track.uncertainty += match.step_variance;
  if (!match.confirmed) return;
  track.warps[0] = match.anchor.warp;
  const float anchor_variance = square(match.anchor.sigma / kPriorWidth);
  track.uncertainty *= anchor_variance / (anchor_variance + track.uncertainty + 1e-6F);
}

/// Asks for a new look, if one is due. It is cut when the next frame comes.
FT_INLINE void renew_looks(TrackState& track, const Point& point, const Step& step,
                           const Match& match) {
  using namespace threshold;
  if (match.confirmed && !match.worn && !stretches_less_than(track.warps[0], kRenewStretch)) {
    track.due_look = 0;
  } else if (point.added && point.age % kLookEvery == 0 && step.misfit < kConfirm &&
             track.uncertainty < smaller(kLookUncertainty, kLookDrift * track.drift_limit()) &&
             !track.is_rigid() &&
             !(match.worn && track.is_steady())) {  // that may show an occluder
    track.due_look = track.newest_look = track.newest_look % (kLooks - 1) + 1;
    track.looks = larger(track.looks, track.newest_look + 1);
  } else {
    return;
  }
  FT_UNROLL
  for (int look = 0; look < kLooks; ++look) {
    if (look != track.due_look) continue;
    track.warps[look] = {};
    track.look_uncertainty[look] = track.uncertainty;
  }
}

}  // namespace flowtrack::kernels
