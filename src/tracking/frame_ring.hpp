#pragma once

#include "device/arena.hpp"
#include "device/picture.hpp"
#include "kernels/image/pyramid.hpp"

namespace flowtrack {

/// Frames in flight, and the one before them.
inline constexpr int kRingSize = 4;

/// The pyramids of the last few frames.
///
/// Frame n reuses the memory of frame n - kRingSize, whose last reader was frame n - kRingSize + 1.
/// That one has been collected, so no stream needs to wait for the memory.
class FrameRing {
 public:
  FrameRing(Device& device, int width, int height, double blur);

  /// Pyramids get as many levels as any of their readers has required.
  void require(int levels);

  /// Returns `frame` as `stream`'s later work can read it. If that takes an upload, it is queued on
  /// a stream of its own, with the chroma only if `whole`.
  const Frame& upload(std::int64_t index, const Frame& frame, bool whole, Stream& stream);

  /// Queues its pyramid, from pixels that the device can read. If another reader has done so,
  /// `stream` only follows that one's.
  void build(std::int64_t index, const Frame& resident, Stream& stream);

  [[nodiscard]] const kernels::Pyramid& pyramid(std::int64_t index) const {
    return slots_[(index + kRingSize) % kRingSize].pyramid;
  }

 private:
  struct Slot {
    Picture upload;
    std::unique_ptr<Fence> uploaded;
    kernels::Pyramid pyramid;
  };

  Device& device_;
  kernels::Filter blur_;
  std::array<Slot, kRingSize> slots_;
  Arena pyramids_;
  std::int64_t built_ = -1;
  Stream* builder_ = nullptr;
  std::unique_ptr<Fence> handed_over_ = device_.make_fence();
  std::unique_ptr<Stream> uploads_;
};

}  // namespace flowtrack
