#pragma once

#include <span>

#include "kernels/objects/silhouette.hpp"

namespace flowtrack::objects {

/// The motions that explain a cut-out's flow.
struct Layers {
  kernels::Layer thing;
  /// The second is for what is nearer or further than most of it, and may be the first again.
  std::array<kernels::Layer, 2> grounds;
};

/// `expected` is the thing's flow if it has kept its velocity.
Layers fit_layers(std::span<const kernels::FlowSample> samples, kernels::Vec2 expected);

}  // namespace flowtrack::objects
