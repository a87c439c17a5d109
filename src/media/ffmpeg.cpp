#include "media/ffmpeg.hpp"

extern "C" {
#include <libavcodec/bsf.h>
}

#include <array>

#include "core/layout.hpp"

namespace flowtrack::media {

void Release::operator()(AVBSFContext* filter) const { av_bsf_free(&filter); }
void Release::operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
void Release::operator()(AVCodecParameters* parameters) const {
  avcodec_parameters_free(&parameters);
}
void Release::operator()(AVFilterGraph* graph) const { avfilter_graph_free(&graph); }
void Release::operator()(AVFrame* frame) const { av_frame_free(&frame); }
void Release::operator()(AVPacket* packet) const { av_packet_free(&packet); }

void Release::operator()(AVFormatContext* format) const {
  if (format->iformat != nullptr) {
    avformat_close_input(&format);
  } else {
    avformat_free_context(format);
  }
}

void Release::operator()(AVIOContext* custom) const {
  av_free(custom->buffer);
  avio_context_free(&custom);
}

std::string error_text(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(code, text.data(), text.size());
  return text.data();
}

int check(int result, std::string_view what) {
  if (result < 0) fail("{}: {}", what, error_text(result));
  return result;
}

FramePtr make_frame(AVPixelFormat format, int width, int height) {
  FramePtr frame = own(av_frame_alloc());
  frame->format = format;
  frame->width = width;
  frame->height = height;
  check(av_frame_get_buffer(frame.get(), 0), "cannot allocate a frame");
  return frame;
}

std::int64_t bytes_of(const AVFrame& frame) {
  return std::int64_t{frame.width} * frame.height *
         av_get_padded_bits_per_pixel(
             av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))) /
         8;
}

FramePtr copy_to_frame(const Frame& picture, int width, int height) {
  FramePtr frame = make_frame(picture.format == PixelFormat::rgb    ? AV_PIX_FMT_RGB24
                              : picture.format == PixelFormat::nv12 ? AV_PIX_FMT_NV12
                                                                    : AV_PIX_FMT_YUV420P,
                              width, height);
  for (int plane = 0; plane < 3; ++plane) {
    copy_rows(frame->data[plane], frame->linesize[plane], picture.planes[plane],
              picture.strides[plane], plane_extent(picture, plane));
  }
  return frame;
}

const char* range_name(bool full_range) { return full_range ? "pc" : "tv"; }

const char* matrix_name(ColourMatrix matrix) {
  return std::array{"bt601", "bt709", "bt2020"}.at(static_cast<std::size_t>(matrix));
}

Owned<AVCodecContext> open_decoder(const AVCodecParameters& stream, AVRational time_base,
                                   int threads, bool low_delay, void* opaque,
                                   std::string_view name) {
  const AVCodec* decoder = avcodec_find_decoder(stream.codec_id);
  if (decoder == nullptr)
    fail("{}: this FFmpeg has no decoder for {}", name, avcodec_get_name(stream.codec_id));
  auto context = own(avcodec_alloc_context3(decoder));
  const std::string what = fmt::format("cannot decode {}", name);
  check(avcodec_parameters_to_context(context.get(), &stream), what);
  context->pkt_timebase = time_base;
  context->thread_count = threads;
  if (low_delay) context->thread_type = FF_THREAD_SLICE;
  context->max_pixels = kMaxPaddedPixels;
  context->opaque = opaque;
  check(avcodec_open2(context.get(), decoder, nullptr), what);
  return context;
}

}  // namespace flowtrack::media
