#include "media/nvdec/frame_store.hpp"

#include "device/picture.hpp"
#include "kernels/common/portable.hpp"

namespace flowtrack::media {
namespace {

int stride_for(int width) { return kernels::divide_up(width, 64) * 64; }

}  // namespace

FrameStore::FrameStore(Memory memory, int width, int height, bool colour, int capacity)
    : memory_{std::move(memory)},
      shape_{colour ? PixelFormat::nv12 : PixelFormat::gray, width, height},
      frame_bytes_{bytes_per_frame(width, height, colour)},
      unallocated_{capacity},
      free_(capacity) {}

std::size_t FrameStore::bytes_per_frame(int width, int height, bool colour) {
  return static_cast<std::size_t>(stride_for(width)) * (height + (colour ? (height + 1) / 2 : 0));
}

std::uint8_t* FrameStore::take() {
  constexpr int kFramesPerBlock = 32;
  if (const auto ready = free_.try_pop()) return *ready;
  if (const int frames = std::min(unallocated_, kFramesPerBlock); frames > 0) {
    const auto& block = blocks_.emplace_back(memory_.allocate<std::uint8_t>(frames * frame_bytes_));
    unallocated_ -= frames;
    for (int i = 0; i < frames; ++i) free_.push(block.data() + i * frame_bytes_);
  }
  return free_.pop().value_or(nullptr);
}

FramePtr FrameStore::keep(const Frame& surface, Stream& stream) {
  std::uint8_t* pixels = take();
  if (pixels == nullptr) return nullptr;
  FramePtr frame = own(av_frame_alloc());
  using Owner = std::shared_ptr<FrameStore>;
  const auto give_back = [](void* opaque, std::uint8_t* data) {
    const std::unique_ptr<Owner> store{static_cast<Owner*>(opaque)};
    (*store)->free_.push(data);
  };
  frame->buf[0] = av_buffer_create(pixels, frame_bytes_, give_back,
                                   std::make_unique<Owner>(shared_from_this()).release(), 0);
  frame->format = AV_PIX_FMT_CUDA;
  frame->width = shape_.width;
  frame->height = shape_.height;
  const std::ptrdiff_t stride = frame->linesize[0] = frame->linesize[1] = stride_for(shape_.width);
  frame->data[0] = pixels;
  const bool colour = shape_.format == PixelFormat::nv12;
  if (colour) frame->data[1] = pixels + stride * shape_.height;
  copy_frame({.planes = {frame->data[0], frame->data[1]}, .strides = {stride, stride}},
             colour ? surface : without_chroma(surface), stream);
  stream.finish();
  return frame;
}

FramePtr download(const Surface& surface, Stream& stream) {
  const Frame& from = surface.frame;
  FramePtr frame =
      make_frame(surface.deep ? AV_PIX_FMT_P010 : AV_PIX_FMT_NV12, from.width, from.height);
  for (const int plane : {0, 1}) {
    Extent extent = plane_extent(from, plane);
    extent.row_bytes *= surface.deep ? 2 : 1;
    stream.copy_rows(frame->data[plane], frame->linesize[plane], from.planes[plane],
                     from.strides[plane], extent);
  }
  stream.finish();
  return frame;
}

}  // namespace flowtrack::media
