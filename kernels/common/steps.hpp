// Every step that is written once for all devices, by how its items are run.
//
// A step is a value that holds its arguments and has `count()` items. The items are independent,
// apart from the order-free atomics of portable.hpp.
#pragma once

#include <variant>

#include "kernels/dense/refine.hpp"
#include "kernels/drawing/overlay.hpp"
#include "kernels/points/anchored/anchor_fit.hpp"
#include "kernels/points/anchored/follow.hpp"
#include "kernels/points/anchored/search.hpp"
#include "kernels/points/anchored/settle.hpp"
#include "kernels/points/anchored/verdict.hpp"
#include "kernels/points/births.hpp"
#include "kernels/points/candidates.hpp"
#include "kernels/points/channel.hpp"
#include "kernels/points/follow_plain.hpp"
#include "kernels/points/guide/guide_steps.hpp"

namespace flowtrack::kernels {

/// Two independent steps on lanes as one, which saves the GPU a launch.
template <class First, class Second>
struct Beside {
  First first;
  Second second;

  [[nodiscard]] FT_INLINE int count() const { return first.count() + second.count(); }

  template <class L>
  FT_INLINE void run(int item) const {
    if (item < first.count()) return first.template run<L>(item);
    second.template run<L>(item - first.count());
  }
};

/// `step(item)` on one thread.
struct ThreadStep
    : std::variant<MixChannel, CompareCorners, SettleSearches, ServeRequests, ClaimCells,
                   RankCorners, ExtendTrails, InkTrails, BlendInk, SearchPatches, BlendPatches,
                   CheckBothWays, WarpPicture, LineariseFlow, RelaxFlow> {
  using variant::variant;
};

/// `step.run<Lanes>(item)` on 32 lanes; see lanes.hpp.
struct WarpStep
    : std::variant<ChooseChannel, Beside<SurveyScene, SearchBlocks>, RefineBlocks,
                   Beside<JudgeScene, RefineBlocks>, FindStrongestCorner, FollowPlain, StepPoints,
                   FitDominantMotion, FitAnchors, JudgeMatches, SettlePoints, SearchWidely,
                   TryFinds, CarryRequests, ChooseLastPriority> {
  using variant::variant;
};

/// See scan.hpp.
struct ScanStep : std::variant<CompactTable, AppendRequests, BearCorners> {
  using variant::variant;
};

}  // namespace flowtrack::kernels
