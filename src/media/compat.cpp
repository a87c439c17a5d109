#include "media/compat.hpp"

#include <algorithm>

namespace flowtrack::media {

#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 31, 100)  // before FFmpeg 6.1

std::span<const std::uint8_t> side_data(const AVStream& stream, AVPacketSideDataType type) {
  std::size_t size = 0;
  const std::uint8_t* data = av_stream_get_side_data(&stream, type, &size);
  return {data, data != nullptr ? size : 0};
}

void add_side_data(AVStream& stream, AVPacketSideDataType type,
                   std::span<const std::uint8_t> data) {
  if (std::uint8_t* room = av_stream_new_side_data(&stream, type, data.size()))
    std::ranges::copy(data, room);
}

bool is_interlaced(const AVFrame& frame) { return frame.interlaced_frame != 0; }
bool is_top_field_first(const AVFrame& frame) { return frame.top_field_first != 0; }

void mark_interlaced(AVFrame& frame, bool top_field_first) {
  frame.interlaced_frame = 1;
  frame.top_field_first = top_field_first ? 1 : 0;
}

#else

std::span<const std::uint8_t> side_data(const AVStream& stream, AVPacketSideDataType type) {
  const AVCodecParameters& codec = *stream.codecpar;
  const AVPacketSideData* found =
      av_packet_side_data_get(codec.coded_side_data, codec.nb_coded_side_data, type);
  return found != nullptr ? std::span{found->data, found->size} : std::span<std::uint8_t>{};
}

void add_side_data(AVStream& stream, AVPacketSideDataType type,
                   std::span<const std::uint8_t> data) {
  AVCodecParameters& codec = *stream.codecpar;
  if (auto* room = av_packet_side_data_new(&codec.coded_side_data, &codec.nb_coded_side_data, type,
                                           data.size(), 0)) {
    std::ranges::copy(data, room->data);
  }
}

bool is_interlaced(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0; }
bool is_top_field_first(const AVFrame& frame) {
  return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
}

void mark_interlaced(AVFrame& frame, bool top_field_first) {
  frame.flags &= ~AV_FRAME_FLAG_TOP_FIELD_FIRST;
  frame.flags |= AV_FRAME_FLAG_INTERLACED | (top_field_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
}

#endif

std::int64_t& duration_of(AVFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR < 58
  return frame.pkt_duration;
#else
  return frame.duration;
#endif
}

std::string buffer_colour_options([[maybe_unused]] const AVFrame& frame) {
#if LIBAVFILTER_VERSION_MAJOR < 10
  return {};
#else
  return fmt::format(":colorspace={}:range={}", static_cast<int>(frame.colorspace),
                     static_cast<int>(frame.color_range));
#endif
}

const AVPixelFormat* pixel_formats(const AVCodec& encoder) {
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(61, 13, 100)
  return encoder.pix_fmts;
#else
  const void* formats = nullptr;
  avcodec_get_supported_config(nullptr, &encoder, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, nullptr);
  return static_cast<const AVPixelFormat*>(formats);
#endif
}

}  // namespace flowtrack::media
