#pragma once

#include <vector>

#include "tracking/frame_ring.hpp"
#include "tracking/plan.hpp"

namespace flowtrack {

/// Owns the guide and the Scene of each frame in flight, and queues the steps that make them.
/// Without anchors there is no guide, and every Scene is the whole picture.
class GuideEngine {
 public:
  /// `frames` must outlive it.
  GuideEngine(Device& device, const Plan& plan, const FrameRing& frames, Stream& stream);

  /// `stream` must have made the frame's pyramid, and come after the guide of the frame before.
  /// `census` is zeroed device memory.
  void submit(std::int64_t index, kernels::Census* census, Stream& stream) const;

  [[nodiscard]] const kernels::BlockField& guide(std::int64_t index) const {
    return slot(index).guide;
  }
  [[nodiscard]] const kernels::Scene* scene(std::int64_t index) const { return slot(index).scene; }

 private:
  struct Slot {
    kernels::BlockField guide;
    kernels::Scene* scene = nullptr;
  };

  [[nodiscard]] const Slot& slot(std::int64_t index) const {
    return slots_[(index + kRingSize) % kRingSize];
  }
  void lay_out(Arena& arena);

  Plan plan_;
  const FrameRing& frames_;
  std::array<Slot, kRingSize> slots_;
  std::vector<kernels::BlockField> rounds_;  ///< that lead to the guide, the top level's first
  kernels::Pyramid held_;
  Arena memory_;
};

}  // namespace flowtrack
