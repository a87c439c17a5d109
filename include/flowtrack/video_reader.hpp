// Frames from anything that `flowtrack track` reads, decoded in software.
//
//   flowtrack::VideoReader video{"street.mp4"};
//   for (const flowtrack::Frame& frame : video) tracker.track(frame);
//
// Tracking them gives the command line's numbers. A VideoReader is used by one thread at a time.
// The first one takes over FFmpeg's log callback for the process, to notice damage.
#pragma once

#include <iterator>
#include <memory>
#include <string>

#include "flowtrack/error.hpp"
#include "flowtrack/frame.hpp"
#include "flowtrack/media_options.hpp"

namespace flowtrack {

class VideoReader {
 public:
  /// Throws Error if there is no video to read.
  explicit VideoReader(const std::string& input, const ReadOptions& options = {});
  VideoReader(VideoReader&&) noexcept;
  VideoReader& operator=(VideoReader&&) noexcept;
  ~VideoReader();

  /// Blocks for the next frame; null at the end. It is upright, in host memory, of the first
  /// frame's size, and timed from it. It is the reader's, and lasts until the next call.
  const Frame* next();

  /// The same frame in colour, as `yuv420` or `nv12`; `next` may give only its luma.
  [[nodiscard]] const Frame& picture() const;
  /// Of the same frame. After a far `start`, the first call reads the file up to it, undecoded.
  [[nodiscard]] Origin origin() const;
  /// Whether what has been read so far was damaged or cut off.
  [[nodiscard]] bool damaged() const;

  class Iterator {
   public:
    explicit Iterator(VideoReader& reader) : reader_{&reader}, frame_{reader.next()} {}
    const Frame& operator*() const { return *frame_; }
    Iterator& operator++() {
      frame_ = reader_->next();
      return *this;
    }
    bool operator==(std::default_sentinel_t /*end*/) const { return frame_ == nullptr; }

   private:
    VideoReader* reader_;
    const Frame* frame_;
  };

  /// Goes on from wherever the reader is.
  Iterator begin() { return Iterator{*this}; }
  static std::default_sentinel_t end() { return {}; }

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace flowtrack
