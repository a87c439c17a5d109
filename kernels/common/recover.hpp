// Taking a lost point back. A wrong return does more harm than a late one, so it must be likely in
// every way: by its look, its place, and how it came there.
#pragma once

#include "kernels/common/history.hpp"

namespace flowtrack::kernels {

/// Fits one of a lost point's looks from `start`.
template <class L>
FT_INLINE Fit fit_look(const State& state, int slot, int look, Vec2 start) {
  const TrackState& track = state.tracks[slot];
  return align_affine<L>(
      state.view_now(track.level), state.patches[slot].looks[look].anchor, state.discs->anchor,
      start, track.warps[look],
      anchor_alignment(state, threshold::kReturnSupport, threshold::kReturnSigma));
}

/// How far from where it was carried a lost point may be.
FT_INLINE float reach_of(const State& state, const TrackState& track) {
  using namespace threshold;
  if (!track.has_history() || state.scene->blind) return 1e6F;
  const float a_frame = kReachRate * track.pixel() + kSwerves * track.usual.swerve +
                        kReachCourse * length(track.usual.course);
  return kReachBase * track.pixel() + a_frame * static_cast<float>(track.frames_lost);
}

/// Whether `fit` is the lost `point`, which was carried near it.
template <class L>
FT_INLINE bool is_return(const State& state, const Point& point, const Fit& fit) {
  using namespace threshold;
  const TrackState& track = state.tracks[point.slot];
  const float usual = track.has_history() ? kReturnRatio * track.usual.baseline + kReturnSlack : 1;
  if (fit.misfit > smaller(usual, kAlike) || (track.is_rigid() && fit.core_misfit > kAlike) ||
      !within(fit.position, point.position, reach_of(state, track)) ||
      state.forbids(fit.position) != Verdict::none)
    return false;
  if (state.scene->blind) return true;
  // What clearly came by another motion is passing by, and only looks alike.
  const Origin origin = step_back<L>(state, fit.position, point.motion, track.level);
  const float limit = (track.is_rigid() ? kRigidBack : 1) *
                      (kPassing * track.pixel() + kPassingShare * length(point.motion));
  return origin.misfit > kAlike || within(origin.motion, point.motion, limit);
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
  track.uncertainty =
      track.look_uncertainty[look] + threshold::kReturnVarianceShare * square(fit.sigma);
}

}  // namespace flowtrack::kernels
