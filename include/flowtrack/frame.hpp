// Views of pictures. flowtrack never owns a caller's pixels.
//
// Coordinates are pixels, x to the right and y down. The centre of the top-left pixel is (0, 0), so
// a picture spans -0.5 to width - 0.5.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace flowtrack {

inline constexpr int kMaxFrameSide = 16384;
inline constexpr std::int64_t kMaxFramePixels = std::int64_t{1} << 27;

struct Vec2 {
  float x = 0;
  float y = 0;

  bool operator==(const Vec2&) const = default;
};

/// All are 8 bits a sample. The chroma of `nv12` and `yuv420` has half the size, rounded up.
enum class PixelFormat : std::uint8_t {
  gray,
  rgb,
  bgr,
  nv12,    ///< planes: Y, then Cb and Cr interleaved
  yuv420,  ///< planes: Y, Cb, Cr
};

enum class ColourMatrix : std::uint8_t { bt601, bt709, bt2020 };

/// How a YUV picture codes colour. Drawing needs it, and so does tracking a colour channel.
struct ColourCoding {
  ColourMatrix matrix = ColourMatrix::bt709;
  bool full_range = false;
};

struct Frame {
  PixelFormat format = PixelFormat::gray;
  int width = 0;
  int height = 0;
  /// Tracking luma reads only the first plane.
  std::array<const std::uint8_t*, 3> planes{};
  /// Bytes from one row to the next, at least a row's length. No alignment is needed.
  std::array<std::ptrdiff_t, 3> strides{};
  /// Seconds, increasing from frame to frame. Without it, frames are one unit of time apart.
  std::optional<double> time{};
  ColourCoding colour{};
  /// Whether the planes are CUDA device memory, on the tracker's GPU. They are then read in place.
  bool on_gpu = false;
  /// The cudaStream_t whose queued work fills them (null is the default stream). Leave it out only
  /// if they are complete.
  std::optional<void*> cuda_stream{};
};

/// Where a frame of an input came from.
struct Origin {
  std::int64_t number = 0;     ///< from 0 at the input's own first frame, whatever the `start`
  std::filesystem::path file;  ///< its video or image; empty if it has none

  bool operator==(const Origin&) const = default;
};

/// A frame to draw on, and where the drawing goes: host memory laid out like `background`, which
/// must be `yuv420` or `nv12`. The two may be the same memory.
struct Canvas {
  Frame background;
  std::array<std::uint8_t*, 3> planes{};
  std::array<std::ptrdiff_t, 3> strides{};
};

}  // namespace flowtrack
