#include "tracking/frame_ring.hpp"

#include <utility>

namespace flowtrack {

FrameRing::FrameRing(Device& device, int width, int height, double blur)
    : device_{device}, blur_{kernels::gaussian_filter(blur)}, uploads_{device.make_stream()} {
  const auto lay_out = [&](Arena& arena) {
    for (Slot& slot : slots_)
      slot.pyramid = take_pyramid(arena, width, height, kernels::kMaxLevels);
  };
  pyramids_ = Arena{device.memory, lay_out};
  for (Slot& slot : slots_) {
    slot.uploaded = device.make_fence();
    slot.pyramid.levels = 1;
  }
}

void FrameRing::require(int levels) {
  for (Slot& slot : slots_) slot.pyramid.levels = std::max(slot.pyramid.levels, levels);
}

const Frame& FrameRing::upload(std::int64_t index, const Frame& frame, bool whole, Stream& stream) {
  stream.await_pixels(frame);
  if (frame.on_gpu || device_.is_host()) return frame;
  Slot& slot = slots_[index % kRingSize];
  slot.upload.assign(whole ? frame : without_chroma(frame), device_.memory, *uploads_);
  uploads_->record(*slot.uploaded);
  stream.follow(*slot.uploaded);
  return slot.upload.frame();
}

void FrameRing::build(std::int64_t index, const Frame& resident, Stream& stream) {
  if (std::exchange(built_, index) == index) {
    builder_->record(*handed_over_);
    stream.follow(*handed_over_);
    return;
  }
  builder_ = &stream;
  using kernels::Packing;
  const Packing packing = resident.format == PixelFormat::rgb   ? Packing::rgb
                          : resident.format == PixelFormat::bgr ? Packing::bgr
                                                                : Packing::gray;
  stream.build_pyramid({resident.planes[0], resident.strides[0], packing}, blur_, pyramid(index));
}

}  // namespace flowtrack
