#include "media/sources/ending.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <numeric>
#include <span>

namespace flowtrack::media {
namespace {

/// Muxers round their lengths, and some leave out the last frame's.
constexpr std::int64_t kLeeway = AV_TIME_BASE / 2;

bool is_short_of_index(AVStream& video, const Reach& reach) {
  const int entries = video.nb_frames > 0 ? avformat_index_get_entries_count(&video) : 0;
  const AVIndexEntry* last = entries > 0 ? avformat_index_get_entry(&video, entries - 1) : nullptr;
  // An edit list may end the video before its last packet.
  return last != nullptr && last->pos + last->size > reach.data_end &&
         reach.video_end < av_rescale_q(video.duration, video.time_base, kMicroseconds);
}

bool ends_inside_a_transport_packet(AVFormatContext& format, const Reach& reach) {
  constexpr int kWithParity = 204;  // FFmpeg's positions in those are not at the start of one
  std::int64_t size = 0;
  av_opt_get_int(&format, "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &size);
  return size > 0 && size < kWithParity && (avio_tell(format.pb) - reach.last_packet) % size != 0;
}

/// Empty for a pipe.
std::string last_bytes(AVIOContext& file, std::int64_t count) {
  const std::int64_t size = avio_size(&file);
  if (size <= 0 || avio_seek(&file, std::max<std::int64_t>(size - count, 0), SEEK_SET) < 0)
    return {};
  std::string bytes(count, '\0');
  bytes.resize(std::max(
      avio_read(&file, reinterpret_cast<std::uint8_t*>(bytes.data()), static_cast<int>(count)), 0));
  return bytes;
}

/// Each tag has the size of its data near its start, and its whole size after its end.
bool ends_inside_an_flv_tag(AVIOContext& file) {
  constexpr std::int64_t kHeader = 11;
  const std::int64_t end = avio_size(&file) - 4;
  if (end < 0 || avio_seek(&file, end, SEEK_SET) < 0) return false;
  const std::int64_t size = avio_rb32(&file);
  return size > end || avio_seek(&file, end - size + 1, SEEK_SET) < 0 ||
         avio_rb24(&file) + kHeader != size;
}

bool lacks_gif_trailer(AVIOContext& file) {
  constexpr int kMostPadding = 4096;
  const std::string tail = last_bytes(file, kMostPadding);
  const auto last = tail.find_last_not_of(std::string_view{"\0\r\n", 3});
  return last != std::string::npos && tail[last] != ';';
}

/// The last page is marked as such, and its header lists the sizes of its segments.
bool lacks_last_ogg_page(AVIOContext& file) {
  constexpr std::size_t kHeader = 27;
  constexpr int kLargestPage = 65307;
  constexpr int kEndOfStream = 4;
  const std::string tail = last_bytes(file, kLargestPage);
  const auto start = tail.rfind(std::string_view{"OggS\0", 5});
  if (start == std::string::npos) return false;
  const std::vector<std::uint8_t> page(tail.begin() + std::ptrdiff_t(start), tail.end());
  if (page.size() < kHeader || page.size() < kHeader + page[kHeader - 1]) return true;
  const auto sizes = std::span{page}.subspan(kHeader, page[kHeader - 1]);
  return (page[5] & kEndOfStream) == 0 ||
         page.size() < std::accumulate(sizes.begin(), sizes.end(), kHeader + sizes.size());
}

}  // namespace

bool ends_early(const Container& container, const Reach& reach) {
  AVFormatContext& format = container.format();
  AVStream& video = container.video();
  if (format.pb == nullptr) return false;
  if (container.is_format("mov")) return is_short_of_index(video, reach);
  if (container.is_format("avi") || container.is_format("mxf")) {
    const std::int64_t length = container.is_format("avi") ? video.nb_frames : video.duration;
    return states_its_length(video) && length > 0 &&
           reach.video_end < av_rescale_q(length, video.time_base, kMicroseconds) - kLeeway;
  }
  if (container.is_format("yuv4mpeg") || container.is_format("dv")) {
    return avio_tell(format.pb) != reach.data_end;
  }
  if (container.is_format("mpegts")) return ends_inside_a_transport_packet(format, reach);
  if (container.is_format("flv")) return ends_inside_an_flv_tag(*format.pb);
  if (container.is_format("gif")) return lacks_gif_trailer(*format.pb);
  return container.is_format("ogg") && lacks_last_ogg_page(*format.pb);
}

}  // namespace flowtrack::media
