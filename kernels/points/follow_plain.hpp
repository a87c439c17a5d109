// Frame-to-frame tracking without anchors: the classic preset.
#pragma once

#include "kernels/points/state.hpp"

namespace flowtrack::kernels {

/// One warp per row.
struct FollowPlain {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  template <class L>
  FT_INLINE void run(int row) const {
    const Settings& settings = state.settings;
    const bool live = state.previous[row].status == Status::live;
    const Vec2 origin = state.previous[row].position;
    Vec2 motion;
    Verdict loss = Verdict::none;
    float quality = 1;

    const int passes = !live ? 0 : settings.backward_limit > 0 ? 2 : 1;
    FT_NO_UNROLL
    for (int pass = 0; pass < passes && loss == Verdict::none; ++pass) {
      const bool forward = pass == 0;
      const Flow flow = lucas_kanade<typename L::Window>(
          forward ? state.before : state.now, forward ? state.now : state.before, origin + motion,
          settings.top_level, settings.flow);
      if (flow.status == FlowStatus::flat) {
        loss = Verdict::faded;
      } else if (forward) {
        motion = flow.shift;
        loss = flow.status == FlowStatus::outside ? Verdict::left : state.forbids(origin + motion);
      } else {
        const Vec2 miss = motion + flow.shift;
        quality = 1 - std::sqrt(dot(miss, miss)) / settings.backward_limit;
        if (flow.status != FlowStatus::found || !(quality >= 0)) loss = Verdict::inconsistent;
      }
    }

    L::once([&] {
      Point point = aged(state.previous[row]);
      if (loss != Verdict::none) {
        point.status = Status::ended;
        point.verdict = loss;
      } else if (live) {
        point.position = origin + motion;
        point.motion = motion;
        point.quality = quality;
      }
      state.followed[row] = point;
    });
  }
};

}  // namespace flowtrack::kernels
