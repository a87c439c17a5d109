// The verdict on each anchored point, now that its neighbours' motion is known.
#pragma once

#include "kernels/common/consensus.hpp"

namespace flowtrack::kernels {

/// Motions that differ by more than this, in pixels, are different motions.
inline constexpr float kSameMotion = 2;

/// Writes a row that was found, and keeps its anchors in step with its look.
template <class L>
FT_INLINE void accept(const State& state, int row, const Match& match, Vec2 motion, Vec2 expected) {
  Point point = aged(state.previous[row]);
  Memory memory = state.memory[point.slot];
  const Fit& fit = match.fit;
  if (match.on_birth_anchor) memory.has_recent = false;
  (match.on_birth_anchor ? memory.birth : memory.recent).warp = fit.warp;

  const float misfit = 1 - match.flow_likeness;
  // A look that changes gradually is the point's own; a sudden change is something passing by.
  const bool changed = fit.likeness < TUNE(refresh, 0.98) &&
                       match.flow_likeness > TUNE(steady, 0.9) &&
                       1 - fit.likeness > TUNE(refresh_ratio, 0) * misfit;
  if (changed || !stretches_less_than(fit.warp, TUNE(refresh_stretch, 1.8))) {
    memory.birth = memory.birth_pose();
    memory.recent = capture_anchor<L>(state.now.level[0], fit.position, *state.disc,
                                      state.anchors[point.slot].recent);
    memory.has_recent = true;
  }
  memory.usual_misfit =
      point.age == 1 ? misfit : mix(memory.usual_misfit, misfit, TUNE(usual, 0.3));
  memory.independent = !within(motion, expected, kSameMotion);
  memory.frames_lost = 0;

  if (point.status == Status::lost) point.verdict = Verdict::recovered;
  point.status = Status::live;
  point.position = fit.position;
  point.motion = motion;
  point.quality = clamp(fit.likeness, 0.0F, 1.0F);
  L::once([&] {
    state.memory[point.slot] = memory;
    state.followed[row] = point;
  });
}

/// One warp per row.
struct SettlePoints {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  template <class L>
  FT_INLINE void run(int row) const {
    const Point& point = state.previous[row];
    if (point.status != Status::live && point.status != Status::lost) {
      L::once([&] { state.followed[row] = aged(point); });
      return;
    }
    const Plane& plane = state.now.level[0];
    const Motion dominant = dominant_motion(state);
    const Vec2 carried = motion_at(dominant, plane, point.position);
    const bool live = point.status == Status::live;
    const Vec2 expected = carried + state.tally->local_motion[region_of(plane, point.position)];

    Match match;
    if (live) match = second_opinion<L>(row, expected);
    Vec2 motion = match.fit.position - point.position;
    if (!match.found()) {
      const Match again = recover<L>(point, carried, motion);
      if (again.found()) match = again;
    }

    if (match.found()) {
      accept<L>(state, row, match, motion, expected);
    } else {
      L::once([&] { carry(row, match.loss, dominant, carried); });
    }
    if (live && point.age > 0) {
      L::once(
          [&] { atomic_add(match.found() ? state.tally->survivors : state.tally->casualties, 1); });
    }
  }

 private:
  /// A point that failed, or that moved unlike its neighbours, tries their motion.
  template <class L>
  [[nodiscard]] FT_INLINE Match second_opinion(int row, Vec2 expected) const {
    const Point& point = state.previous[row];
    Match match = state.matches[row];
    const Vec2 place = point.position + expected;
    if (within(match.fit.position, place, match.found() ? kSameMotion : 0.5F) &&
        match.flow_likeness > -1)
      return match;

    const Plane& plane = state.now.level[0];
    const bool should_have_left = !plane.contains(place, 1);
    if (!should_have_left) {
      const Flow flow =
          photometric_flow<L>(state.before, state.now, point.position, expected, 0, state.settings);
      const bool elsewhere = !within(point.position + flow.shift, match.fit.position, 1);
      if (elsewhere &&
          flow.likeness > (match.found() ? match.flow_likeness - TUNE(second_flow, 0.1) : 0)) {
        const Match other = confirm<L>(state, point, flow);
        if (other.found() &&
            (!match.found() || other.fit.likeness > match.fit.likeness - TUNE(second_fit, 0.01))) {
          return other;
        }
      }
    }
    // At the edge, a point that has gone finds a look-alike more easily than it finds nothing.
    const bool kept_course = point.age > 0 && state.memory[point.slot].independent;
    if (should_have_left && !(match.found() && kept_course)) match.loss = Verdict::left;
    if (!match.found() && !plane.contains(point.position + point.motion))
      match.loss = Verdict::left;
    return match;
  }

  /// Looks for a point where the dominant motion has carried it, or else its own.
  template <class L>
  [[nodiscard]] FT_INLINE Match recover(const Point& point, Vec2 carried, Vec2& motion) const {
    const Memory& memory = state.memory[point.slot];
    const int tries = memory.independent && memory.frames_lost < TUNE(own_frames, 4) ? 2 : 1;
    FT_NO_UNROLL
    for (int turn = 0; turn < tries; ++turn) {
      const Vec2 start = point.position + (turn == 0 ? carried : ballistic(point, memory));
      if (state.forbids(start) != Verdict::none) continue;
      Match match = fit_anchors<L>(state, point.slot, start, TUNE(recover_hopeless, 0.6));
      const float needed = TUNE(recover_likeness, 0.92);
      if (convincing(match.fit, needed) && match.fit.core >= TUNE(recover_core, 0.9) &&
          within(match.fit.position, start, TUNE(recover_distance, 3)) &&
          state.forbids(match.fit.position) == Verdict::none) {
        match.loss = Verdict::none;
        match.flow_likeness = 1 - memory.usual_misfit;
        motion = point.status == Status::live ? match.fit.position - point.position
                 : turn == 0                  ? carried
                                              : point.motion;
        return match;
      }
    }
    return {};
  }

  FT_INLINE void carry(int row, Verdict loss, const Motion& dominant, Vec2 carried) const {
    Point point = aged(state.previous[row]);
    Memory& memory = state.memory[point.slot];
    if (point.status == Status::live) point.verdict = loss;
    point.status = Status::lost;
    point.position = point.position + carried;
    const Mat2& change = dominant.gradient;
    Mat2& warp = (memory.has_recent ? memory.recent : memory.birth).warp;
    warp = Mat2{1 + change.xx, change.xy, change.yx, 1 + change.yy} * warp;
    memory.lag =
        memory.frames_lost == 0 ? point.motion - carried : memory.lag + point.motion - carried;
    constexpr float kFarAway = 1 << 16;
    if (++memory.frames_lost > state.settings.patience || !within(point.position, {}, kFarAway)) {
      point.status = Status::ended;
    }
    state.followed[row] = point;
  }
};

}  // namespace flowtrack::kernels
