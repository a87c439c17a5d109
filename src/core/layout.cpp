#include "core/layout.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace flowtrack {

Extent plane_extent(const Frame& frame, int plane) {
  const bool packed = frame.format == PixelFormat::rgb || frame.format == PixelFormat::bgr;
  if (plane == 0) return {packed ? 3 * frame.width : frame.width, frame.height};
  const Extent chroma{(frame.width + 1) / 2, (frame.height + 1) / 2};
  if (frame.format == PixelFormat::yuv420) return chroma;
  if (frame.format == PixelFormat::nv12 && plane == 1) return {2 * chroma.row_bytes, chroma.rows};
  return {};
}

void check_frame_size(std::int64_t width, std::int64_t height, std::string_view what) {
  if (width <= 0 || height <= 0) fail<UsageError>("{} has no pixels", what);
  if (width > kMaxFrameSide || height > kMaxFrameSide || width * height > kMaxFramePixels) {
    fail("{} is {}x{}; the limits are {} pixels a side and {} in all", what, width, height,
         kMaxFrameSide, kMaxFramePixels);
  }
}

void check_frame(const Frame& frame, int planes, std::string_view what) {
  check_frame_size(frame.width, frame.height, what);
  for (int plane = 0; plane < planes; ++plane) {
    const Extent extent = plane_extent(frame, plane);
    if (extent.rows == 0) continue;
    if (frame.planes[plane] == nullptr) fail<UsageError>("plane {} of {} is null", plane, what);
    if (frame.strides[plane] < extent.row_bytes) {
      fail<UsageError>("plane {} of {} has a stride of {} for rows of {} bytes", plane, what,
                       frame.strides[plane], extent.row_bytes);
    }
  }
}

void copy_rows(std::uint8_t* to, std::ptrdiff_t to_stride, const std::uint8_t* from,
               std::ptrdiff_t from_stride, Extent extent) {
  for (int row = 0; row < extent.rows; ++row) {
    std::copy_n(from + row * from_stride, extent.row_bytes, to + row * to_stride);
  }
}

void copy_frame(const Frame& to, const Frame& from) {
  for (int plane = 0; plane < 3; ++plane) {
    copy_rows(writable(to, plane), to.strides[plane], from.planes[plane], from.strides[plane],
              plane_extent(from, plane));
  }
}

Frame without_chroma(Frame frame) {
  if (frame.format == PixelFormat::nv12 || frame.format == PixelFormat::yuv420)
    frame.format = PixelFormat::gray;
  return frame;
}

}  // namespace flowtrack
