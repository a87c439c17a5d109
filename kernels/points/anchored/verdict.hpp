// Deciding whether to believe a match that the anchor has left in doubt.
#pragma once

#include "kernels/points/anchored/recover.hpp"

namespace flowtrack::kernels {

/// By how much a live point may miss its start when it is tracked back.
FT_INLINE float backward_limit(const State& state, const TrackState& track, const Match& match) {
  using namespace threshold;
  const float roughness = track.has_history() ? track.usual.step_misfit : kFirstStepMisfit;
  return state.settings.backward_limit *
         ((kBackBase + kBackUsual * roughness) * track.pixel() + kBackShare * length(match.motion) +
          kBackCourse * length(match.course));
}

/// The evidence that a live point is gone, if there is any.
FT_INLINE Verdict objection(const State& state, const TrackState& track, const Step& step,
                            const Match& match, const Origin& origin) {
  using namespace threshold;
  // A change of look and a change of course are each common, but together they are an occluder.
  const float allowed =
      kStrayBase * track.pixel() + kSwerves * track.usual.swerve + track.allowance;
  if (match.worn && !within(track.stray + match.swerve, {}, allowed)) return Verdict::covered;

  const float limit = backward_limit(state, track, match);
  if (limit > 0 && !within(origin.motion, match.motion, limit)) {
    // It is covered if what is there came clearly from elsewhere, or has spoilt an exact anchor.
    const bool covered = origin.misfit < 0.5F * smaller(step.misfit, kBackMisfit) ||
                         (track.is_rigid() && match.worn);
    return covered ? Verdict::covered : Verdict::inconsistent;
  }

  if (origin.misfit > kBackMisfit || step.misfit > kStepMisfit) return Verdict::unmatched;
  if (track.is_rigid() && match.anchor.core_misfit > kAlike) return Verdict::covered;
  return match.anchor.misfit > kClearSlack && track.uncertainty > track.drift_limit()
             ? Verdict::unmatched
             : Verdict::none;
}

/// One warp per row: tracks the doubtful ones back.
struct JudgeMatches {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  template <class L>
  FT_INLINE void run(int row) const {
    const Point& point = state.previous[row];
    Match& match = state.matches[row];
    if (!point.is_tracked() || !match.doubtful) return;
    const TrackState& track = state.tracks[point.slot];
    const Origin origin =
        step_back<L>(state, match.arrival, match.motion, match.gradient, track.level);
    Verdict loss = Verdict::none;
    if (point.is_followed()) {
      const Step& step = state.steps[row];
      loss = objection(state, track, step, match, origin);
      if (loss != Verdict::none && step.contrast < threshold::kFaded) loss = Verdict::faded;
    } else if (is_passing_by(state, track, origin, match.motion)) {
      loss = Verdict::unmatched;
    }
    L::once([&] { match.loss = loss; });
  }
};

}  // namespace flowtrack::kernels
