#pragma once

#include "core/descriptor.hpp"
#include "core/stopwatch.hpp"
#include "flowtrack/stop.hpp"
#include "media/ffmpeg.hpp"
#include "media/location.hpp"

namespace flowtrack::media {

/// Feeds FFmpeg from a pipe. Its own reader cannot be stopped while the writer is silent.
class PipeReader {
 public:
  PipeReader(const Location& location, const Stop& stop);
  PipeReader(const PipeReader&) = delete;
  PipeReader& operator=(const PipeReader&) = delete;

  [[nodiscard]] AVIOContext* context() const { return context_.get(); }

 private:
  int read(std::uint8_t* buffer, int size) const;
  [[nodiscard]] std::int64_t seek(std::int64_t offset, int whence) const;

  const Stop& stop_;
  Descriptor file_;
  Owned<AVIOContext> context_;
};

}  // namespace flowtrack::media
