#pragma once

#include <vector>

#include "core/queue.hpp"
#include "media/nvdec/decoder.hpp"

namespace flowtrack::media {

/// Room in GPU memory for up to `capacity` frames of one size, taken as it is needed. One thread
/// fills frames; any may free them, and the store lives until the last is freed.
class FrameStore : public std::enable_shared_from_this<FrameStore> {
 public:
  struct Shape {
    int width = 0;
    int height = 0;
    bool deep = false;
    bool colour = false;

    [[nodiscard]] int stride() const;
    [[nodiscard]] std::size_t bytes() const;
  };

  FrameStore(Memory memory, const Shape& shape, int capacity);

  /// A frame in GPU memory with a finished copy of `surface`. Blocks while the store is full;
  /// null once it is closed.
  FramePtr keep(const Surface& surface, Stream& stream);

  void close() { free_.cancel(); }

 private:
  std::uint8_t* take();

  Memory memory_;
  Shape shape_;
  int unallocated_;
  std::vector<Buffer<std::uint8_t>> blocks_;
  Queue<std::uint8_t*> free_;
};

/// A host copy of a surface, for frames that have to go through FFmpeg's filters.
FramePtr download(const Surface& surface, Stream& stream);

}  // namespace flowtrack::media
