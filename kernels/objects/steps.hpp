#pragma once

#include "kernels/common/step.hpp"
#include "kernels/objects/look.hpp"
#include "kernels/objects/surface.hpp"

namespace flowtrack::kernels {

struct ObjectStep
    : std::variant<ComparePatches, VoteOnShifts, Smear, SearchPatchesWith<2>, SampleFlow, SeedMask,
                   WeighEvidence, SmoothOdds, SumMask, CountColours, LearnColours, MarkColours,
                   LearnThumbnail, FindThumbnail> {
  using variant::variant;
};

}  // namespace flowtrack::kernels
