// Finding one anchored point in the new frame, and deciding whether to believe it.
#pragma once

#include "kernels/common/state.hpp"

namespace flowtrack::kernels {

/// Lucas-Kanade starts on this level when its guess should be near. Going no higher is what keeps
/// a point on its own period of a repeating pattern.
inline constexpr int kNearLevel = 1;

template <class L>
FT_INLINE Flow photometric_flow(const Pyramid& from, const Pyramid& to, Vec2 point, Vec2 guess,
                                int top, const Settings& settings) {
  Flow flow = lucas_kanade<typename L::template Window<true>>(
      from, to, point, guess, smaller(top, settings.top_level), settings.flow);
  if (flow.status != FlowStatus::found) flow.likeness = -1;
  return flow;
}

/// Fits the birth anchor and, if that no longer fits well, the recent one.
template <class L>
FT_INLINE Match fit_anchors(const State& state, int slot, Vec2 start, float hopeless) {
  constexpr float kBirthHopeless = 0.7F;
  constexpr float kBirthMisfit = 0.02F;
  constexpr float kMaxDrift = 2.5F;  // pixels that the birth anchor may take back
  const Memory& memory = state.memory[slot];
  const Anchors& anchors = state.anchors[slot];
  Match match;
  FT_NO_UNROLL
  for (int turn = 0; turn < 2; ++turn) {  // a loop, so that the GPU has one copy of the fit
    const bool birth = turn == 0;
    const bool has_fallback = birth && memory.has_recent;
    match.on_birth_anchor = birth;
    match.fit = fit_anchor<L>(state.now.level[0], birth ? anchors.birth : anchors.recent,
                              *state.disc, birth ? memory.birth_pose() : memory.recent, start,
                              has_fallback ? kBirthHopeless : hopeless);
    if (birth) match.kinship = match.fit.likeness;
    if (!has_fallback ||
        (match.fit.misfit <= kBirthMisfit && within(match.fit.position, start, kMaxDrift)))
      break;
  }
  return match;
}

/// A position that is less certain than this, in pixels, is one on a bare edge or in noise.
inline constexpr float kMaxSigma = 0.2F;

/// Whether a fit is good enough to claim that the point is there.
FT_INLINE bool convincing(const Fit& fit, float min_likeness) {
  constexpr float kCoreAllowance = 0.1F;  // fewer pixels, so more chance
  return fit.likeness >= min_likeness && fit.core >= min_likeness - kCoreAllowance &&
         fit.sigma <= kMaxSigma;
}

/// Checks the place to which `flow` takes `point` against its anchors, and in doubt backwards.
template <class L>
FT_INLINE Match confirm(const State& state, const Point& point, const Flow& flow) {
  constexpr float kHopeless = 0.5F;
  constexpr float kMinLikeness = 0.8F;
  constexpr float kBeyondDoubt = 0.95F;
  constexpr float kFadedContrast = 0.25F;
  // Lucas-Kanade weighs all pixels alike and the fit does not: they part where two motions meet.
  constexpr float kMaxDisagreement = 0.7F;

  const Vec2 start = point.position + flow.shift;
  if (flow.status != FlowStatus::found) {
    return {.fit = {start, {}},
            .loss = flow.status == FlowStatus::flat ? Verdict::faded : Verdict::covered};
  }
  Match match = fit_anchors<L>(state, point.slot, start, kHopeless);
  match.flow_likeness = flow.likeness;
  const Fit& fit = match.fit;
  if (!convincing(fit, kMinLikeness)) {
    const bool faded =
        fit.contrast < kFadedContrast || (fit.sigma > kMaxSigma && fit.likeness >= kMinLikeness);
    match.loss = faded ? Verdict::faded : Verdict::covered;
    return match;
  }
  const bool undoes_drift = match.on_birth_anchor && state.memory[point.slot].has_recent;
  if (!undoes_drift && !within(fit.position, start, kMaxDisagreement)) return match;

  const float limit = state.settings.backward_limit;
  if (limit > 0 && fit.likeness < kBeyondDoubt && state.now.level[0].contains(start)) {
    const Flow back = photometric_flow<L>(state.now, state.before, start, -1 * flow.shift,
                                          kNearLevel, state.settings);
    if (back.status != FlowStatus::found || !within(back.shift + flow.shift, {}, limit)) {
      match.loss = Verdict::inconsistent;
      return match;
    }
  }
  match.loss = state.forbids(fit.position);
  return match;
}

FT_INLINE int region_of(const Plane& plane, Vec2 position) {
  const int x = clamp(nearest_int(position.x), 0, plane.width - 1);
  const int y = clamp(nearest_int(position.y), 0, plane.height - 1);
  return y * kRegionRows / plane.height * kRegionColumns + x * kRegionColumns / plane.width;
}

/// One warp per row: Lucas-Kanade for each live point. It is a step of its own because together
/// with the next it would not fit in the GPU's instruction cache.
struct FlowPoints {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  template <class L>
  FT_INLINE void run(int row) const {
    const Point& point = state.previous[row];
    if (point.status != Status::live) return;
    Memory& memory = state.memory[point.slot];
    if (point.age == 0) L::once([&] { memory = {.birth = fresh_pose(point.position)}; });
    if (point.age == 0 || memory.recent_is_due) {
      Anchors& anchors = state.anchors[point.slot];
      capture_anchor<L>(state.before.level[0], point.position, *state.disc,
                        point.age == 0 ? anchors.birth : anchors.recent);
    }
    const Flow flow = best_flow<L>(point);
    L::once([&] { state.flows[row] = flow; });
  }

 private:
  /// Tries guesses from the likeliest down, until one looks as alike as this point's frames do.
  template <class L>
  [[nodiscard]] FT_INLINE Flow best_flow(const Point& point) const {
    constexpr float kWellPredicted = 1.5F;  // pixels
    constexpr float kLeeway = 0.03F;
    constexpr float kClearlyBetter = 0.02F;
    const FrameShift& frame = *state.shift;
    const Vec2 with_camera = point.age > 0 ? point.motion + frame.change : frame.shift;
    const float enough = 1 - 2 * state.memory[point.slot].usual_misfit - kLeeway;
    Flow best{with_camera, -2};
    FT_NO_UNROLL
    for (int guess = 0; guess < 4 && best.likeness < enough; ++guess) {
      // In turn: on the finest level alone, near there, near its own course, and on all levels.
      if (guess == 2 && within(with_camera, point.motion, 2)) continue;
      const int top = guess == 0 ? 0 : guess == 3 ? kMaxLevels : kNearLevel;
      const Flow flow =
          photometric_flow<L>(state.before, state.now, point.position,
                              guess == 2 ? point.motion : with_camera, top, state.settings);
      if (guess == 0 && !within(flow.shift, with_camera, kWellPredicted)) continue;
      if (flow.likeness > best.likeness + kClearlyBetter) best = flow;
    }
    return best;
  }
};

/// One warp per row: each live point's first try at its anchors, on its own.
struct MatchPoints {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  template <class L>
  FT_INLINE void run(int row) const {
    const Point& point = state.previous[row];
    if (point.status != Status::live) return;
    const Match match = confirm<L>(state, point, state.flows[row]);
    L::once([&] {
      state.matches[row] = match;
      if (!match.found()) return;
      atomic_max(state.tally->region_vote[region_of(state.now.level[0], point.position)],
                 make_key(match.fit.likeness, row));
    });
  }
};

}  // namespace flowtrack::kernels
