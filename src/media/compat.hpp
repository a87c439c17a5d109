// Everything that differs between FFmpeg 5.1 and its successors.
#pragma once

#include <span>

#include "media/ffmpeg.hpp"

namespace flowtrack::media {

/// Empty if there is none.
std::span<const std::uint8_t> side_data(const AVStream& stream, AVPacketSideDataType type);
void add_side_data(AVStream& stream, AVPacketSideDataType type, std::span<const std::uint8_t> data);

bool is_interlaced(const AVFrame& frame);
bool is_top_field_first(const AVFrame& frame);
void mark_interlaced(AVFrame& frame, bool top_field_first);

/// In the stream's time base; 0 if unknown.
std::int64_t& duration_of(AVFrame& frame);

/// The options of the `buffer` filter that describe a frame's colours.
std::string buffer_colour_options(const AVFrame& frame);

/// The list ends with AV_PIX_FMT_NONE. Null if the encoder takes any.
const AVPixelFormat* pixel_formats(const AVCodec& encoder);

#if LIBAVFORMAT_VERSION_MAJOR < 61
using WrittenBytes = std::uint8_t*;
#else
using WrittenBytes = const std::uint8_t*;
#endif

}  // namespace flowtrack::media
