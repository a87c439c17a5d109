// The shape of a frame's planes.
#pragma once

#include <string_view>

#include "flowtrack/frame.hpp"

namespace flowtrack {

struct Extent {
  int row_bytes = 0;
  int rows = 0;
};

/// Empty for a plane that the format lacks.
Extent plane_extent(const Frame& frame, int plane);

/// Throws an Error that names `what` if a picture of this size is empty or over the limits.
void check_frame_size(std::int64_t width, std::int64_t height, std::string_view what);

/// Throws UsageError unless the first `planes` planes can be read.
void check_frame(const Frame& frame, int planes = 1, std::string_view what = "the frame");

/// Between host pictures.
void copy_rows(std::uint8_t* to, std::ptrdiff_t to_stride, const std::uint8_t* from,
               std::ptrdiff_t from_stride, Extent extent);
void copy_frame(const Frame& to, const Frame& from);

/// A Frame promises callers that their pixels are only read. This is for those that are ours to
/// write: a Picture's, or a Canvas's.
inline std::uint8_t* writable(const Frame& frame, int plane) {
  return const_cast<std::uint8_t*>(frame.planes[plane]);
}

/// The first plane alone, which is all that tracking needs of a YUV frame.
Frame without_chroma(Frame frame);

}  // namespace flowtrack
