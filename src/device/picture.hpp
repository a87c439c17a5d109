// A Frame is the one view of pixels, to read or to draw on, and a Picture is the one owner.
#pragma once

#include <mutex>
#include <vector>

#include "device/device.hpp"

namespace flowtrack {

/// Copies share the pixels.
class Picture {
 public:
  Picture() = default;
  /// Of pixels that `owner` keeps alive, such as a decoder's.
  Picture(const Frame& frame, std::shared_ptr<void> owner)
      : frame_{frame}, owner_{std::move(owner)} {}

  /// Takes the format, size, time and colour coding of `like`, with no gaps between rows. It keeps
  /// its pixels' memory if it can, so always pass the same kind.
  const Frame& reshape(const Frame& like, const Memory& memory);
  /// Becomes a copy of a host frame.
  const Frame& assign(const Frame& from, const Memory& memory = heap());
  /// Becomes a copy of any frame, when `stream` gets there.
  const Frame& assign(const Frame& from, const Memory& memory, Stream& stream);

  /// A copy whose readers wait for the work that `stream` has by then.
  [[nodiscard]] Picture filled_by(const Stream& stream) const;

  void set_time(double time) { frame_.time = time; }

  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] bool empty() const { return owner_ == nullptr; }

 private:
  Frame frame_;
  std::shared_ptr<void> owner_;
  std::size_t capacity_ = 0;  ///< in bytes, if it allocated them
};

/// Pictures whose memory is used again when their last copy is dropped, on any thread.
class PicturePool {
 public:
  explicit PicturePool(Memory memory) : memory_{std::move(memory)} {}

  /// As Picture::reshape.
  Picture take(const Frame& like);

 private:
  struct Spares {
    std::mutex mutex;
    std::vector<Picture> pictures;
  };

  Memory memory_;
  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
};

/// Queues a copy of all of `from`'s planes, once they are filled, to those of `to`.
void copy_frame(const Frame& to, const Frame& from, Stream& stream);

/// As the kernels take it. The width is in samples, of which `nv12` interleaves two kinds.
kernels::Plane as_plane(const Frame& frame, int plane = 0);

/// Of a `yuv420` or `nv12` frame.
kernels::Yuv as_yuv(const Frame& frame);

}  // namespace flowtrack
