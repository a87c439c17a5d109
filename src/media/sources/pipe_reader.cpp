#include "media/sources/pipe_reader.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

namespace flowtrack::media {

PipeReader::PipeReader(const Location& location, const Stop& stop)
    : stop_{stop},
      file_{location.address == "-"
                ? dup(STDIN_FILENO)
                : open(location.address.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)} {
  if (!file_) fail("cannot open {}: {}", location.name, errno_text());
  constexpr int kBufferBytes = 1 << 16;
  const auto on_read = [](void* self, std::uint8_t* buffer, int size) {
    return static_cast<PipeReader*>(self)->read(buffer, size);
  };
  const auto on_seek = [](void* self, std::int64_t offset, int whence) {
    return static_cast<PipeReader*>(self)->seek(offset, whence);
  };
  // Standard input may be a redirected file, and an MP4 with its index at the end needs that.
  const bool seekable = lseek(file_.get(), 0, SEEK_CUR) == 0;
  context_ =
      own(avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(kBufferBytes)), kBufferBytes, 0,
                             this, on_read, nullptr, seekable ? +on_seek : nullptr));
}

int PipeReader::read(std::uint8_t* buffer, int size) const {
  while (!stop_.requested()) {
    pollfd wait{file_.get(), POLLIN, 0};
    if (poll(&wait, 1, Stop::kPollInterval.count()) <= 0) continue;
    const auto bytes = ::read(file_.get(), buffer, size);
    if (bytes >= 0) return bytes > 0 ? static_cast<int>(bytes) : AVERROR_EOF;
    if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

std::int64_t PipeReader::seek(std::int64_t offset, int whence) const {
  if (whence != AVSEEK_SIZE) return lseek(file_.get(), offset, whence);
  struct stat status {};
  return fstat(file_.get(), &status) == 0 ? status.st_size : -1;
}

}  // namespace flowtrack::media
