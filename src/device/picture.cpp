#include "device/picture.hpp"

namespace flowtrack {

void Picture::shape_like(const Frame& like, Device& device, Place place) {
  std::array<std::size_t, 4> offsets{};
  for (int plane = 0; plane < 3; ++plane) {
    const Extent extent = plane_extent(like, plane);
    canvas_.strides[plane] = extent.row_bytes;
    offsets[plane + 1] = offsets[plane] + static_cast<std::size_t>(extent.row_bytes) * extent.rows;
  }
  if (pixels_.size() < offsets.back()) {
    pixels_ = place == Place::host ? device.host_memory.allocate<std::uint8_t>(offsets.back())
                                   : device.memory.allocate<std::uint8_t>(offsets.back());
  }
  Frame& frame = canvas_.background;
  frame = {like.format,     like.width, like.height, {},
           canvas_.strides, like.time,  like.colour, place == Place::device && !device.is_host()};
  for (int plane = 0; plane < 3; ++plane) {
    frame.planes[plane] = canvas_.planes[plane] = pixels_.data() + offsets[plane];
  }
}

void Picture::assign(const Frame& from, Device& device) {
  shape_like(from, device, Place::host);
  for (int plane = 0; plane < 3; ++plane) {
    copy_rows(canvas_.planes[plane], canvas_.strides[plane], from.planes[plane],
              from.strides[plane], plane_extent(from, plane));
  }
}

void Picture::upload(const Frame& from, Device& device, Stream& stream) {
  shape_like(from, device, Place::device);
  stream.await_pixels(from);
  copy_frame(stream, canvas_, from);
}

void copy_frame(Stream& stream, const Canvas& to, const Frame& from) {
  for (int plane = 0; plane < 3; ++plane) {
    const Extent extent = plane_extent(from, plane);
    if (extent.rows == 0 || to.planes[plane] == from.planes[plane]) continue;
    stream.copy_rows(to.planes[plane], to.strides[plane], from.planes[plane], from.strides[plane],
                     extent);
  }
}

Frame without_chroma(Frame frame) {
  if (frame.format == PixelFormat::nv12 || frame.format == PixelFormat::yuv420) {
    frame.format = PixelFormat::gray;
  }
  return frame;
}

}  // namespace flowtrack
