#include "device/picture.hpp"

#include "kernels/image/pyramid.hpp"

namespace flowtrack {
namespace {

/// Of all its planes, if they are one run of bytes, which a GPU copies in one go. Otherwise 0.
std::size_t bytes_without_gaps(const Frame& frame) {
  std::size_t bytes = 0;
  for (int plane = 0; plane < 3; ++plane) {
    const Extent extent = plane_extent(frame, plane);
    if (extent.rows > 0 && (frame.planes[plane] != frame.planes[0] + bytes ||
                            frame.strides[plane] != extent.row_bytes))
      return 0;
    bytes += static_cast<std::size_t>(extent.row_bytes) * extent.rows;
  }
  return bytes;
}

}  // namespace

const Frame& Picture::reshape(const Frame& like, const Memory& memory) {
  frame_ = {like.format, like.width, like.height, {}, {}, like.time, like.colour, memory.is_gpu};
  std::array<std::size_t, 4> offsets{};
  for (int plane = 0; plane < 3; ++plane) {
    const Extent extent = plane_extent(frame_, plane);
    frame_.strides[plane] = extent.row_bytes;
    offsets[plane + 1] = offsets[plane] + static_cast<std::size_t>(extent.row_bytes) * extent.rows;
  }
  if (capacity_ < offsets.back() || owner_.use_count() > 1) {
    owner_ = memory.allocate_bytes(offsets.back());
    capacity_ = offsets.back();
  }
  for (int plane = 0; plane < 3; ++plane)
    frame_.planes[plane] = static_cast<std::uint8_t*>(owner_.get()) + offsets[plane];
  return frame_;
}

const Frame& Picture::assign(const Frame& from, const Memory& memory) {
  copy_frame(reshape(from, memory), from);
  return frame_;
}

const Frame& Picture::assign(const Frame& from, const Memory& memory, Stream& stream) {
  copy_frame(reshape(from, memory), from, stream);
  return frame_;
}

Picture Picture::filled_by(const Stream& stream) const {
  Picture copy = *this;
  copy.frame_.cuda_stream = stream.cuda_stream();
  return copy;
}

Picture PicturePool::take(const Frame& like) {
  auto picture = std::make_unique<Picture>();
  if (const std::lock_guard lock{spares_->mutex}; !spares_->pictures.empty()) {
    *picture = std::move(spares_->pictures.back());
    spares_->pictures.pop_back();
  }
  const Frame frame = picture->reshape(like, memory_);
  const auto give_back = [spares = spares_](Picture* used) {
    const std::unique_ptr<Picture> owned{used};
    const std::lock_guard lock{spares->mutex};
    spares->pictures.push_back(std::move(*owned));
  };
  return {frame, std::shared_ptr<Picture>{picture.release(), give_back}};
}

void copy_frame(const Frame& to, const Frame& from, Stream& stream) {
  stream.await_pixels(from);
  if (const std::size_t bytes = bytes_without_gaps(from);
      bytes > 0 && to.planes != from.planes && bytes == bytes_without_gaps(to))
    return stream.copy_bytes(writable(to, 0), from.planes[0], bytes);
  for (int plane = 0; plane < 3; ++plane) {
    const Extent extent = plane_extent(from, plane);
    if (extent.rows == 0 || to.planes[plane] == from.planes[plane]) continue;
    stream.copy_rows(writable(to, plane), to.strides[plane], from.planes[plane],
                     from.strides[plane], extent);
  }
}

kernels::Plane as_plane(const Frame& frame, int plane) {
  const int halvings = plane > 0 ? 1 : 0;
  return {writable(frame, plane), static_cast<int>(frame.strides[plane]),
          (frame.width + halvings) >> halvings, (frame.height + halvings) >> halvings};
}

kernels::Yuv as_yuv(const Frame& frame) {
  const bool planar = frame.format == PixelFormat::yuv420;
  kernels::Yuv yuv{as_plane(frame), as_plane(frame, 1), as_plane(frame, planar ? 2 : 1),
                   planar ? 1 : 2};
  if (!planar) ++yuv.cr.origin;
  return yuv;
}

}  // namespace flowtrack
