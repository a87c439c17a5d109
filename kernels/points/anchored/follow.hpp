// The first of an anchored point's steps in a frame: its looks if it is new, and its step.
#pragma once

#include "kernels/points/anchored/step.hpp"
#include "kernels/points/dominant_motion.hpp"

namespace flowtrack::kernels {

/// The mean squared slope around `position`, in the direction where it is least.
template <class L>
FT_INLINE float texture_at(const View& view, Vec2 position, const Disc<kWindowSteps>& disc) {
  const auto patch = cut_patch<L>(view, position, disc);
  std::array<typename L::Float, 4> sums{};
  FT_UNROLL_BY(2)
  for (int step = 0; step < kWindowSteps; ++step) {
    const PatchSample<L> sample{patch, disc, step, 0};
    const auto gx = sample.half_slope_x();
    const auto gy = sample.half_slope_y();
    sums = {L::fma(sample.weight * gx, gx, sums[0]), L::fma(sample.weight * gx, gy, sums[1]),
            L::fma(sample.weight * gy, gy, sums[2]), sums[3] + sample.weight};
  }
  const auto [xx, xy, yy, weight] = L::sum(sums);
  return 4 * smaller_eigenvalue(xx, xy, yy) / larger(weight, 1e-6F);
}

/// The working level or, for a plain place, one on which the window reaches far more texture.
template <class L>
FT_INLINE int choose_level(const State& state, Vec2 position) {
  const int working = state.settings.working_level;
  const float enough = threshold::kPlain * state.scene_before->noise_floor();
  int chosen = working;
  float best = 0;
  FT_NO_UNROLL
  for (int level = working; level <= working + kPlainLevels && best < enough; ++level) {
    const float texture = texture_at<L>(state.view_before(level), position, state.discs->window);
    if (threshold::kPlainShare * texture <= best) continue;
    chosen = level;
    best = texture;
  }
  return chosen;
}

/// Stores one of a point's looks as the frame before shows it.
template <class L>
FT_INLINE void cut_look(const State& state, const Point& point, int level, int look) {
  TrackPatches& patches = state.patches[point.slot];
  const Discs& discs = *state.discs;
  const int anchors = look == 0 && level > 0 ? 2 : 1;
  FT_NO_UNROLL
  for (int turn = 0; turn < anchors; ++turn) {  // a loop, so that the GPU has one copy of the code
    (turn == 0 ? patches.looks[look].anchor : patches.full_size)
        .store(
            cut_patch<L>(state.view_before(turn == 0 ? level : 0), point.position, discs.anchor));
  }
  if (!point.added) return;  // only the user's points are searched for
  patches.looks[look].context.store(
      cut_patch<L>(state.view_before(level + 1), point.position, discs.context));
}

/// One warp per row. It is a step of its own because the dominant motion needs all of its results.
struct StepPoints {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  template <class L>
  FT_INLINE void run(int row) const {
    const Point& point = state.previous[row];
    if (!point.is_followed()) return;
    TrackState& track = state.tracks[point.slot];
    if (point.age == 0) {
      const int level = choose_level<L>(state, point.position);
      L::once([&] { track = {.level = level, .due_look = 0}; });
    }
    if (track.due_look >= 0) cut_look<L>(state, point, track.level, track.due_look);
    const Step step = ForwardStep<L>{state, point, track.level}.best();
    L::once([&] {
      track.due_look = -1;
      state.steps[row] = step;
      vote(state, row, step);
    });
  }
};

}  // namespace flowtrack::kernels
