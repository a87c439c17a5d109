#pragma once

#include "kernels/common/step.hpp"
#include "kernels/dense/refine.hpp"

namespace flowtrack::kernels {

struct DenseStep : std::variant<SearchPatches, BlendPatches, RefineFlow, CheckBothWays> {
  using variant::variant;
};

}  // namespace flowtrack::kernels
