// Every step that is written once for all devices, by how its items are run.
//
// A step is a value that holds its arguments and has `count()` items. The items are independent,
// apart from the order-free atomics of portable.hpp.
#pragma once

#include <variant>

#include "kernels/common/births.hpp"
#include "kernels/common/dense_refine.hpp"
#include "kernels/common/follow_plain.hpp"
#include "kernels/common/overlay.hpp"
#include "kernels/common/search.hpp"

namespace flowtrack::kernels {

/// `step(item)` on one thread.
using ThreadStep = std::variant<MakeRelief, CompareCorners, CollectVotes, FindLocalMotion,
                                SettleClearPoints, ListSearches, ServeRequests, ClaimCells,
                                RankCorners, ExtendTrails, InkTrails, BlendInk, SearchPatches,
                                BlendPatches, CheckBothWays, WarpPicture, LineariseFlow, RelaxFlow>;

/// `step.run<Lanes>(item)` on 32 lanes; see lanes.hpp.
using WarpStep = std::variant<CorrelateShifts, PickShift, FindStrongestCorner, FollowPlain,
                              FlowPoints, MatchPoints, FitDominantMotion, SettleDoubtfulPoints,
                              ScoreSearches, SettleSearches, CarryRequests, ChooseLastPriority>;

/// See scan.hpp.
using ScanStep = std::variant<CompactTable, AppendRequests, BearCorners>;

}  // namespace flowtrack::kernels
