#pragma once

#include "flowtrack/flow.hpp"
#include "tracking/device_context.hpp"
#include "tracking/flow_estimator.hpp"

namespace flowtrack {

/// Dense flow from each frame to the next, with up to kRingSize - 1 frames in flight. It takes its
/// arguments on trust.
class FlowEngine {
 public:
  /// Unless it `downloads`, the flow stays on the device.
  FlowEngine(DeviceContext& context, int width, int height, FlowOptions options, bool downloads);

  /// Where a frame's gray levels have changed their meaning, the flow that leads to it is taken to
  /// `as_before`, which the device must be able to read.
  void submit(const Frame& frame, const Frame* as_before = nullptr);
  /// Returns the flow on the device, which lasts until the next `submit`; null for the first frame.
  const kernels::Vec2* collect(FlowField& result);
  [[nodiscard]] int in_flight() const { return static_cast<int>(submitted_ - collected_); }

 private:
  struct Slot {
    Buffer<kernels::Vec2> vectors;
    Buffer<std::uint8_t> valid;
    Buffer<Vec2> host_vectors;
    Buffer<std::uint8_t> host_valid;
    std::unique_ptr<Fence> estimated;
    std::unique_ptr<Fence> done;
  };

  Device& device_;
  int width_;
  int height_;
  std::int64_t submitted_ = 0;
  std::int64_t collected_ = 0;
  FlowEstimator estimator_;
  FrameRing& frames_;
  std::optional<FrameRing> frames_as_before_;
  std::array<Slot, DenseFlow::kMaxInFlight> slots_;
  Buffer<kernels::Vec2> backward_;
  // Last, so that their work ends before any memory is freed.
  std::unique_ptr<Stream> stream_ = device_.make_stream();
  std::unique_ptr<Stream> output_ = device_.make_stream();
};

}  // namespace flowtrack
