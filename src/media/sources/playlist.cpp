#include "media/sources/playlist.hpp"

#include <filesystem>

#include "core/secrets.hpp"
#include "media/damage.hpp"

namespace flowtrack::media {
namespace {

/// Null if nothing is wrong with it.
const char* fault_of(std::string_view url, int code, AVIOContext* segment) {
  constexpr int kTransportPacket = 188;
  if (code < 0) return code == AVERROR_EXIT ? nullptr : "cannot be opened";
  const std::int64_t size = avio_size(segment);
  const bool is_plain_ts = url.ends_with(".ts") && !url.starts_with("crypto");
  return size == 0 || (is_plain_ts && size > 0 && size % kTransportPacket != 0) ? "is cut off"
                                                                                : nullptr;
}

int open_and_judge(AVFormatContext* format, AVIOContext** file, const char* url, int flags,
                   AVDictionary** options) {
  static const auto kOpen = own(avformat_alloc_context())->io_open;
  const int code = kOpen(format, file, url, flags, options);
  if (file == &format->pb || format->opaque == nullptr) return code;
  if (const char* fault = fault_of(url, code, *file)) {
    const char* path = url;
    av_strstart(url, "file:", &path);
    const std::filesystem::path shown = looks_like_url(path) ? without_secrets(path) : path;
    static_cast<Damage*>(format->opaque)
        ->note(fmt::format("its segment {} {}", shown.filename().string(), fault));
  }
  return code;
}

}  // namespace

void watch_segments(AVFormatContext& format, Dictionary& settings) {
  format.io_open = open_and_judge;
  settings.set("http_multiple", 0);  // an early request that fails is made again
}

}  // namespace flowtrack::media
