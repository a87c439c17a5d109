// Taking a lost point back. A wrong return does more harm than a late one, so it must be likely in
// every way: by its look, its place, and how it came there.
#pragma once

#include "kernels/points/anchored/history.hpp"
#include "kernels/points/anchored/step.hpp"
#include "kernels/points/dominant_motion.hpp"

namespace flowtrack::kernels {

/// A stored look may be from any time ago, so its contrast and brightness say nothing.
FT_INLINE Alignment anchor_alignment(const State& state, float by_support, float shift_sigma) {
  return {.metric = {.by_support = by_support,
                     .noise = state.scene->noise_floor(),
                     .gain_slack = threshold::kAnchorGain},
          .shift_sigma = shift_sigma,
          .warp_sigma = threshold::kAnchorWarp,
          .hopeless = threshold::kHopeless};
}

FT_INLINE Alignment return_alignment(const State& state) {
  return anchor_alignment(state, threshold::kReturnSupport, threshold::kReturnSigma);
}

FT_INLINE float uncertainty_on_return(const TrackState& track, int look, const Fit& fit) {
  return track.look_uncertainty[look] + threshold::kReturnVarianceShare * square(fit.sigma);
}

/// How far from where it was carried a lost point may be.
FT_INLINE float reach_of(const State& state, const TrackState& track) {
  using namespace threshold;
  if (!track.has_history() || state.scene->blind) return 1e6F;
  const float a_frame = kReachRate * track.pixel() + kSwerves * track.usual.swerve +
                        kReachCourse * length(track.usual.course);
  return kReachBase * track.pixel() + a_frame * static_cast<float>(track.frames_lost);
}

/// Whether the `fit` of one of a lost point's looks may be that point, which is `expected` nearby.
FT_INLINE bool is_likely_return(const State& state, const TrackState& track, int look,
                                const Fit& fit, Vec2 expected) {
  using namespace threshold;
  const float usual = track.has_history() ? kReturnRatio * track.usual.baseline + kReturnSlack : 1;
  const bool is_exact = look == 0 && fit.misfit <= kClearSlack;
  return state.scene->blank_frames == 0 && fit.misfit <= smaller(usual, kAlike) &&
         !(track.is_rigid() && fit.core_misfit > kAlike) &&
         (is_exact || uncertainty_on_return(track, look, fit) <= track.drift_limit()) &&
         within(fit.position, expected, reach_of(state, track)) &&
         state.forbids(fit.position) == Verdict::none;
}

/// What clearly came by another motion than the lost point's only looks like it.
FT_INLINE bool is_passing_by(const State& state, const TrackState& track, const Origin& origin,
                             Vec2 motion) {
  using namespace threshold;
  const float limit = (track.is_rigid() ? kRigidBack : 1) *
                      (kPassing * track.pixel() + kPassingShare * length(motion));
  return !state.scene->blind && origin.misfit <= kAlike && !within(origin.motion, motion, limit);
}

/// Makes a row that was carried live again, at the `fit` of one of its looks.
FT_INLINE void take_back(const State& state, int row, const Fit& fit, int look, Vec2 motion) {
  Point& point = state.followed[row];
  TrackState& track = state.tracks[point.slot];
  // A point that is found in the frame of its loss was never lost.
  const bool was_lost = state.previous[row].status == Status::lost;
  point.status = Status::live;
  point.verdict = was_lost ? Verdict::recovered : Verdict::none;
  point.position = fit.position;
  point.motion = was_lost ? motion : fit.position - track.last_seen;
  point.quality = quality_of(fit) * (look == 0 ? 1 - fit.misfit : 0.5F);
  track.warps[look] = fit.warp;
  track.frames_lost = 0;
  track.has_supporters = false;
  track.stray = {};
  track.last_dominant = dominant_motion(state, fit.position - point.motion).at_centre;
  track.uncertainty = uncertainty_on_return(track, look, fit);
}

}  // namespace flowtrack::kernels
