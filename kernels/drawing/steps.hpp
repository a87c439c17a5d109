#pragma once

#include "kernels/common/step.hpp"
#include "kernels/drawing/flow_view.hpp"
#include "kernels/drawing/overlay.hpp"
#include "kernels/drawing/paste.hpp"

namespace flowtrack::kernels {

struct DrawStep
    : std::variant<ExtendTrails, InkTrails, InkStrokes, InkArrows, PaintFlow, BlendInk, Paste> {
  using variant::variant;
};

}  // namespace flowtrack::kernels
