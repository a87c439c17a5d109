#pragma once

#include "kernels/common/step.hpp"
#include "kernels/drawing/flow_view.hpp"
#include "kernels/drawing/overlay.hpp"

namespace flowtrack::kernels {

struct DrawStep : std::variant<ExtendTrails, InkTrails, InkArrows, PaintFlow, BlendInk> {
  using variant::variant;
};

}  // namespace flowtrack::kernels
