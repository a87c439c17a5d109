#pragma once

#include "kernels/common/step.hpp"
#include "kernels/drawing/overlay.hpp"

namespace flowtrack::kernels {

struct DrawStep : std::variant<ExtendTrails, InkTrails, BlendInk> {
  using variant::variant;
};

}  // namespace flowtrack::kernels
