#pragma once

#include "kernels/dense/refine.hpp"
#include "tracking/frame_ring.hpp"

namespace flowtrack {

/// Owns dense flow's device memory and queues the steps of each frame, as PointEngine does.
class FlowEngine {
 public:
  FlowEngine(Device& device, int width, int height, bool validity);

  struct Queued {
    const kernels::Vec2* vectors;  ///< null after the first frame
    const std::uint8_t* valid;
    Stream& stream;  ///< whose work so far completes them
  };

  /// At most kRingSize - 1 frames may be unfinished, this one included.
  Queued submit(const Frame& frame);

 private:
  struct Slot {
    kernels::Vec2* vectors = nullptr;
    std::uint8_t* valid = nullptr;
  };

  void lay_out(Arena& arena, bool validity);
  void estimate(const kernels::Pyramid& from, const kernels::Pyramid& to, kernels::Vec2* result);
  kernels::Field<kernels::Vec2> search(const kernels::Plane& from, const kernels::Plane& to,
                                       kernels::Field<kernels::Vec2> above, int level);
  void refine(const kernels::Plane& from, const kernels::Plane& to,
              kernels::Field<kernels::Vec2> flow, int level);

  std::int64_t index_ = 0;
  FrameRing frames_;
  std::array<Slot, kRingSize> slots_;
  // Shared by all frames and levels, whose work is in one stream.
  kernels::Vec2* backward_ = nullptr;
  kernels::Vec2* coarse_ = nullptr;
  std::array<kernels::Vec2*, 2> patches_{};
  kernels::Overlaid* overlaid_ = nullptr;
  kernels::DataTerm* terms_ = nullptr;
  Arena memory_;
  std::unique_ptr<Stream> stream_;  // last, so that its work ends before any memory is freed
};

}  // namespace flowtrack
