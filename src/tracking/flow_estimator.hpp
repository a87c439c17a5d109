#pragma once

#include "device/arena.hpp"
#include "kernels/dense/patches.hpp"

namespace flowtrack {

/// Queues the steps that find the flow between two pyramids, and owns their working memory. So all
/// its work must be in one stream.
class FlowEstimator {
 public:
  FlowEstimator(Device& device, int width, int height);

  /// That it needs of the pyramids.
  [[nodiscard]] int levels() const { return levels_; }

  void estimate(const kernels::Pyramid& from, const kernels::Pyramid& to, kernels::Vec2* result,
                Stream& stream) const;

 private:
  using Vectors = kernels::Field<kernels::Vec2>;

  Vectors search(const kernels::Plane& from, const kernels::Plane& to, Vectors above, int level,
                 Stream& stream) const;

  int levels_;
  kernels::Vec2* spare_ = nullptr;
  std::array<kernels::Vec2*, 2> patches_{};
  Arena memory_;
};

}  // namespace flowtrack
