#pragma once

#include "device/device.hpp"

namespace flowtrack {

/// A frame that owns its pixels, with rows that follow each other without a gap.
class Picture {
 public:
  enum class Place : std::uint8_t { host, device };

  /// Takes the format, size and colour coding of `like`. Allocates only if it has to grow.
  void shape_like(const Frame& like, Device& device, Place place);

  /// Becomes a copy of a host frame.
  void assign(const Frame& from, Device& device);

  /// Becomes a copy of `from` on the device, when `stream` gets there.
  void upload(const Frame& from, Device& device, Stream& stream);

  [[nodiscard]] const Frame& frame() const { return canvas_.background; }
  /// For drawing on it in place.
  [[nodiscard]] const Canvas& canvas() const { return canvas_; }

 private:
  Buffer<std::uint8_t> pixels_;
  Canvas canvas_;
};

/// Queues a copy of all of `from`'s planes to those of `to`.
void copy_frame(Stream& stream, const Canvas& to, const Frame& from);

/// The first plane alone, which is all that tracking needs of a YUV frame.
Frame without_chroma(Frame frame);

}  // namespace flowtrack
