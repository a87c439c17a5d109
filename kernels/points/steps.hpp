#pragma once

#include "kernels/common/step.hpp"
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

struct PointStep
    : std::variant<ChooseChannel, MixChannel, Beside<SurveyScene, SearchBlocks>, RefineBlocks,
                   Beside<JudgeScene, RefineBlocks>, FollowPlain, StepPoints, FitDominantMotion,
                   FitAnchors, JudgeMatches, SettlePoints, SearchWidely, TryFinds, SettleSearches,
                   CompareCorners, FindStrongestCorner, CarryRequests, ServeRequests, ClaimCells,
                   CompactTable, AppendRequests, RankCorners, ChooseLastPriority, BearCorners> {
  using variant::variant;
};

}  // namespace flowtrack::kernels
