#include "media/nvdec/frame_store.hpp"

#include "kernels/common/portable.hpp"

namespace flowtrack::media {
namespace {

/// All but the planes.
void describe(AVFrame& frame, const Surface& surface) {
  frame.format = surface.deep ? AV_PIX_FMT_P010 : AV_PIX_FMT_NV12;
  frame.width = surface.frame.width;
  frame.height = surface.frame.height;
}

/// Of the planes that `to` has.
void copy_surface(AVFrame& to, const Surface& surface, Stream& stream) {
  const Frame& from = surface.frame;
  for (int plane = 0; to.data[plane] != nullptr; ++plane) {
    Extent extent = plane_extent(from, plane);
    extent.row_bytes *= surface.deep ? 2 : 1;
    stream.copy_rows(to.data[plane], to.linesize[plane], from.planes[plane], from.strides[plane],
                     extent);
  }
  stream.finish();
}

}  // namespace

int FrameStore::Shape::stride() const { return kernels::divide_up(width, 64) * (deep ? 128 : 64); }

std::size_t FrameStore::Shape::bytes() const {
  return static_cast<std::size_t>(stride()) * (height + (colour ? (height + 1) / 2 : 0));
}

FrameStore::FrameStore(Memory memory, const Shape& shape, int capacity)
    : memory_{std::move(memory)}, shape_{shape}, unallocated_{capacity}, free_(capacity) {}

std::uint8_t* FrameStore::take() {
  constexpr int kFramesPerBlock = 32;
  if (const auto ready = free_.try_pop()) return *ready;
  if (const int frames = std::min(unallocated_, kFramesPerBlock); frames > 0) {
    const auto& block =
        blocks_.emplace_back(memory_.allocate<std::uint8_t>(frames * shape_.bytes()));
    unallocated_ -= frames;
    for (int i = 0; i < frames; ++i) free_.push(block.data() + i * shape_.bytes());
  }
  return free_.pop().value_or(nullptr);
}

FramePtr FrameStore::keep(const Surface& surface, Stream& stream) {
  std::uint8_t* pixels = take();
  if (pixels == nullptr) return nullptr;
  FramePtr frame = own(av_frame_alloc());
  using Owner = std::shared_ptr<FrameStore>;
  const auto give_back = [](void* opaque, std::uint8_t* data) {
    const std::unique_ptr<Owner> store{static_cast<Owner*>(opaque)};
    (*store)->free_.push(data);
  };
  frame->buf[0] = av_buffer_create(pixels, shape_.bytes(), give_back,
                                   std::make_unique<Owner>(shared_from_this()).release(), 0);
  describe(*frame, surface);
  frame->linesize[0] = frame->linesize[1] = shape_.stride();
  frame->data[0] = pixels;
  if (shape_.colour) frame->data[1] = pixels + std::ptrdiff_t{shape_.stride()} * shape_.height;
  copy_surface(*frame, surface, stream);
  return frame;
}

FramePtr download(const Surface& surface, Stream& stream) {
  FramePtr frame = own(av_frame_alloc());
  describe(*frame, surface);
  check(av_frame_get_buffer(frame.get(), 0), "cannot allocate a frame");
  copy_surface(*frame, surface, stream);
  return frame;
}

}  // namespace flowtrack::media
