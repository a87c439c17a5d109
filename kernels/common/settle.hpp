// The verdict on each anchored point, now that its neighbours' motion is known.
#pragma once

#include "kernels/common/consensus.hpp"

namespace flowtrack::kernels {

/// Motions that differ by more than this, in pixels, are different motions.
inline constexpr float kSameMotion = 2;

/// How the picture moved at one place.
struct Surroundings {
  FT_INLINE Surroundings(const State& state, Vec2 position) {
    const Motion motion = dominant_motion(state);
    gradient = motion.gradient;
    dominant = motion_at(motion, state.now.level[0], position);
    local = dominant + state.tally->local_motion[region_of(state.now.level[0], position)];
  }

  Mat2 gradient;
  Vec2 dominant;
  Vec2 local;  ///< as the nearest points did
};

/// Writes a row that was found, and keeps its anchors in step with its look.
FT_INLINE void accept(const State& state, int row, const Match& match, Vec2 motion,
                      const Surroundings& around) {
  constexpr float kWornMisfit = 0.015F;
  constexpr float kGradual = 0.93F;
  constexpr float kMaxAnchorStretch = 1.8F;
  Point point = aged(state.previous[row]);
  Memory memory = state.memory[point.slot];
  const Fit& fit = match.fit;
  if (match.on_birth_anchor) {
    memory.has_recent = false;
    memory.birth.warp = fit.warp;
  } else {
    memory.recent.warp = fit.warp;
  }

  // A look that changes all over and gradually is the point's own. If only a part changes, or
  // all at once, something is passing by.
  const bool changed = fit.misfit > kWornMisfit && match.flow_likeness > kGradual;
  memory.recent_is_due = changed || !stretches_less_than(fit.warp, kMaxAnchorStretch);
  if (memory.recent_is_due) {
    memory.birth = memory.birth_pose();
    memory.recent = fresh_pose(fit.position);
    memory.has_recent = true;
  }
  memory.turn_with(around.gradient);

  // Plain means at first, running ones later.
  const float fast = larger(0.3F, 1 / static_cast<float>(point.age));
  const float slow = larger(0.05F, 1 / static_cast<float>(point.age));
  memory.usual_misfit = mix(memory.usual_misfit, 1 - match.flow_likeness, fast);
  memory.usual_kinship = mix(memory.usual_kinship, match.kinship, slow);
  memory.usual_course =
      memory.usual_course + slow * (motion - around.dominant - memory.usual_course);
  memory.independent = !within(motion, around.local, kSameMotion);
  memory.frames_lost = 0;
  memory.lag = {};

  if (point.status == Status::lost) point.verdict = Verdict::recovered;
  point.status = Status::live;
  point.position = fit.position;
  point.motion = motion;
  point.quality = clamp(fit.likeness, 0.0F, 1.0F);
  state.memory[point.slot] = memory;
  state.followed[row] = point;
}

/// Writes a row that was not found, and moves it along with the picture.
FT_INLINE void carry(const State& state, int row, Verdict loss, const Surroundings& around) {
  constexpr float kFarAway = 1 << 16;
  Point point = aged(state.previous[row]);
  Memory& memory = state.memory[point.slot];
  if (point.status == Status::live) point.verdict = loss;
  point.position = point.position + around.dominant;
  memory.turn_with(around.gradient);
  memory.lag = memory.lag + point.motion - around.dominant;
  const bool given_up =
      ++memory.frames_lost > state.settings.patience || !within(point.position, {}, kFarAway);
  point.status = given_up ? Status::ended : Status::lost;
  state.followed[row] = point;
}

/// Fresh anchors can hand a point over, bit by bit, to an edge that slides across it. What gives
/// that away is a change of course just as the likeness to its birth goes.
FT_INLINE bool is_usurped(const Memory& memory, const Match& match, Vec2 course) {
  constexpr float kKinshipLoss = 0.3F;
  const float leeway = 0.4F + std::sqrt(dot(memory.usual_course, memory.usual_course));
  return match.kinship < memory.usual_kinship - kKinshipLoss &&
         !within(course, memory.usual_course, leeway);
}

/// Whether a point that cannot be seen may still be going its own way, and not the picture's.
FT_INLINE bool is_on_own_course(const Memory& memory) {
  constexpr int kFrames = 8;
  return memory.independent && memory.frames_lost < kFrames;
}

/// One item per row: settles the points that need no more pixel work, and lists the others.
struct SettleClearPoints {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  FT_INLINE void operator()(int row) const {
    const Point& point = state.previous[row];
    if (point.status != Status::live && point.status != Status::lost) {
      state.followed[row] = aged(point);
      return;
    }
    const Surroundings around{state, point.position};
    const Memory& memory = state.memory[point.slot];
    if (point.status == Status::live) {
      const Match& match = state.matches[row];
      const Vec2 motion = match.fit.position - point.position;
      if (match.found() && within(motion, around.local, kSameMotion) &&
          !is_usurped(memory, match, motion - around.dominant)) {
        if (point.age > 0) atomic_add(state.tally->survivors, 1);
        accept(state, row, match, motion, around);
        return;
      }
    } else if (!is_on_own_course(memory) &&
               state.forbids(point.position + around.dominant) != Verdict::none) {
      carry(state, row, Verdict::none, around);
      return;
    }
    state.doubtful[atomic_add(state.tally->doubts, 1)] = row;
  }
};

/// Warps take turns at the list, whose length the host does not know.
struct SettleDoubtfulPoints {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return smaller(state.settings.capacity, 2048); }

  template <class L>
  FT_INLINE void run(int warp) const {
    for (int i = warp; i < state.tally->doubts; i += count()) settle<L>(state.doubtful[i]);
  }

 private:
  template <class L>
  FT_INLINE void settle(int row) const {
    const Point& point = state.previous[row];
    const bool live = point.status == Status::live;
    const Surroundings around{state, point.position};
    Match match;
    if (live) match = second_opinion<L>(row, around.local);
    Vec2 motion = match.fit.position - point.position;
    if (match.found() && is_usurped(state.memory[point.slot], match, motion - around.dominant)) {
      match.loss = Verdict::covered;
    }
    if (!match.found()) recover<L>(point, around.dominant, match, motion);
    L::once([&] {
      if (live && point.age > 0)
        atomic_add(match.found() ? state.tally->survivors : state.tally->casualties, 1);
      if (match.found()) {
        accept(state, row, match, motion, around);
      } else {
        carry(state, row, match.loss, around);
      }
    });
  }

  /// A point that failed, or that moved unlike its neighbours, tries their motion.
  template <class L>
  [[nodiscard]] FT_INLINE Match second_opinion(int row, Vec2 expected) const {
    constexpr float kFlowLeeway = 0.1F;
    // On a tie the neighbours win, unless there are too few of them to have a motion.
    const float fit_leeway = state.tally->best_hypothesis != 0 ? 0.01F : -0.01F;
    const Point& point = state.previous[row];
    const Plane& plane = state.now.level[0];
    const Vec2 place = point.position + expected;
    Match match = state.matches[row];
    if (match.found() && within(match.fit.position, place, kSameMotion)) return match;

    const bool should_have_left = !plane.contains(place, 1);
    const bool tried_there = match.flow_likeness > -1 && within(match.fit.position, place, 0.5F);
    if (!should_have_left && !tried_there) {
      const Flow flow =
          photometric_flow<L>(state.before, state.now, point.position, expected, 0, state.settings);
      const bool elsewhere = !within(point.position + flow.shift, match.fit.position, 1);
      if (elsewhere && flow.likeness > (match.found() ? match.flow_likeness - kFlowLeeway : 0)) {
        const Match other = confirm<L>(state, point, flow);
        if (other.found() &&
            (!match.found() || other.fit.likeness > match.fit.likeness - fit_leeway))
          return other;
      }
    }
    // At the edge, a point that has gone finds a look-alike more easily than it finds nothing.
    const bool on_own_course = match.found() && state.memory[point.slot].independent;
    if (should_have_left && !on_own_course) match.loss = Verdict::left;
    if (!match.found() && !plane.contains(point.position + point.motion))
      match.loss = Verdict::left;
    return match;
  }

  /// Looks for the birth anchor where the dominant motion has carried the point, or else its own.
  /// A recent anchor will not do: it may show what covered the point.
  template <class L>
  FT_INLINE void recover(const Point& point, Vec2 carried, Match& match, Vec2& motion) const {
    constexpr float kHopeless = 0.6F;
    constexpr float kMinLikeness = 0.88F;
    constexpr float kReach = 3;  // pixels
    const Memory& memory = state.memory[point.slot];
    const int tries = is_on_own_course(memory) ? 2 : 1;
    FT_NO_UNROLL
    for (int turn = 0; turn < tries; ++turn) {
      const Vec2 course = turn == 0 ? carried : point.motion;
      const Vec2 start = point.position + course + (turn == 0 ? Vec2{} : memory.lag);
      if (state.forbids(start) != Verdict::none) continue;
      const Fit fit = fit_anchor<L>(state.now.level[0], state.anchors[point.slot].birth,
                                    *state.disc, memory.birth_pose(), start, kHopeless);
      if (!convincing(fit, kMinLikeness) || !within(fit.position, start, kReach) ||
          state.forbids(fit.position) != Verdict::none)
        continue;
      const bool was_lost = point.status == Status::lost;
      if (was_lost && is_passing_by<L>(fit.position, course)) continue;
      match = {fit, 1 - memory.usual_misfit, fit.likeness, Verdict::none, true};
      motion = was_lost ? course : fit.position - point.position;
      return;
    }
  }

  /// Whether what is at `position` clearly came by another course, and so only looks alike.
  template <class L>
  [[nodiscard]] FT_INLINE bool is_passing_by(Vec2 position, Vec2 course) const {
    constexpr float kClear = 0.8F;
    constexpr float kOtherCourse = 1.5F;
    const Flow back = photometric_flow<L>(state.now, state.before, position, -1 * course,
                                          kNearLevel, state.settings);
    return back.likeness > kClear && !within(back.shift + course, {}, kOtherCourse);
  }
};

}  // namespace flowtrack::kernels
