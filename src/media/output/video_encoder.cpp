#include "media/output/video_encoder.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "core/log.hpp"
#include "media/compat.hpp"
#include "media/damage.hpp"
#include "media/output/cuda_context.hpp"

namespace flowtrack::media {
namespace {

struct KnownEncoder {
  std::string_view codec;
  const char* name;
  const char* speed_option;
  const char* usual_speed;
  const char* quality_option;
  int usual_quality;
  const char* live_option;  ///< and value, that keep it from holding frames back
  const char* live_value;
};

/// For each codec, in order of preference.
constexpr std::array<KnownEncoder, 8> kEncoders{{
    {"h264", "h264_nvenc", "preset", "p4", "cq", 23, "delay", "0"},
    {"h264", "libx264", "preset", "veryfast", "crf", 20, "tune", "zerolatency"},
    {"hevc", "hevc_nvenc", "preset", "p4", "cq", 25, "delay", "0"},
    {"hevc", "libx265", "preset", "veryfast", "crf", 23, "tune", "zerolatency"},
    {"vp9", "libvpx-vp9", "cpu-used", "5", "crf", 28, "deadline", "realtime"},
    {"av1", "av1_nvenc", "preset", "p4", "cq", 28, "delay", "0"},
    {"av1", "libsvtav1", "preset", "10", "crf", 30, "svtav1-params", "lookahead=0"},
    {"av1", "libaom-av1", "cpu-used", "8", "crf", 30, "usage", "realtime"},
}};

bool is_on_gpu(const AVCodec& encoder) {
  return std::string_view{encoder.name}.ends_with("_nvenc");
}

std::vector<const AVCodec*> candidates(const Muxer& muxer, const EncoderOptions& options) {
  const std::string codec = options.codec == "h265"  ? "hevc"
                            : !options.codec.empty() ? options.codec
                            : muxer.takes(AV_CODEC_ID_H264)
                                ? "h264"
                                : avcodec_get_name(muxer.container().video_codec);
  std::vector<const AVCodec*> encoders;
  for (const KnownEncoder& known : kEncoders) {
    if (known.codec == codec) encoders.push_back(avcodec_find_encoder_by_name(known.name));
  }
  std::erase_if(encoders, [&](const AVCodec* encoder) {
    return encoder == nullptr || (is_on_gpu(*encoder) && !options.gpu);
  });
  const AVCodecDescriptor* described = avcodec_descriptor_get_by_name(codec.c_str());
  const AVCodec* named = described != nullptr ? avcodec_find_encoder(described->id)
                                              : avcodec_find_encoder_by_name(codec.c_str());
  if (std::ranges::all_of(encoders, [](const AVCodec* encoder) { return is_on_gpu(*encoder); }) &&
      named != nullptr && named->type == AVMEDIA_TYPE_VIDEO) {
    encoders.push_back(named);
  }
  if (encoders.empty())
    fail<UsageError>("this FFmpeg has no video encoder for {}; `flowtrack devices` lists some",
                     codec);
  if (avformat_query_codec(&muxer.container(), encoders.back()->id, FF_COMPLIANCE_NORMAL) == 0) {
    fail<UsageError>("{}: {} does not hold {}", muxer.failure(), muxer.container().name, codec);
  }
  return encoders;
}

AVPixelFormat input_format(const AVCodec& encoder) {
  const AVPixelFormat* formats = pixel_formats(encoder);
  if (formats == nullptr) return AV_PIX_FMT_YUV420P;
  if (encoder.id == AV_CODEC_ID_GIF) return AV_PIX_FMT_RGB8;
  return avcodec_find_best_pix_fmt_of_list(formats, AV_PIX_FMT_YUV420P, 0, nullptr);
}

/// A try at NVENC takes longer than a short clip does, even one that fails. So where the first try
/// for a size has failed, there is no second.
int open_on_gpu(const Muxer& muxer, AVCodecContext& context, Dictionary& settings, int gpu) {
  static std::mutex mutex;
  static std::map<std::tuple<AVCodecID, int, int, int>, int> first_results;
  const std::lock_guard lock{mutex};
  const auto [first, is_new] =
      first_results.try_emplace({context.codec_id, gpu, context.width, context.height});
  if (first->second < 0) return first->second;
  share_cuda_context(gpu, context);
  const int result = muxer.open_encoder(context, settings);
  if (is_new) first->second = result;
  return result;
}

void tune(AVCodecContext& context, const EncoderOptions& options, Dictionary& settings) {
  const auto* const known =
      std::ranges::find(kEncoders, std::string_view{context.codec->name}, &KnownEncoder::name);
  if (known == kEncoders.end()) {
    // The older codecs have a quantiser of 1 to 31 and no speeds.
    context.flags |= AV_CODEC_FLAG_QSCALE;
    context.global_quality = FF_QP2LAMBDA * std::clamp(options.quality.value_or(20) / 6, 1, 31);
    return;
  }
  settings.set(known->speed_option, options.speed.empty() ? known->usual_speed : options.speed);
  settings.set(known->quality_option, options.quality.value_or(known->usual_quality));
  if (options.live) settings.set(known->live_option, known->live_value);
  if (options.gpu) settings.set("gpu", *options.gpu);
  settings.set("x264-params", "cpu-independent=1");  // its AVX-512 code varies from run to run
  settings.set("x265-params", "log-level=none");
  settings.set("row-mt", 1);
  context.bit_rate = 0;
}

}  // namespace

Owned<AVCodecContext> open_video_encoder(const Muxer& muxer, const Description& input, int width,
                                         int height, const EncoderOptions& options) {
  std::string problem;
  for (const AVCodec* encoder : candidates(muxer, options)) {
    auto context = own(avcodec_alloc_context3(encoder));
    context->width = width;
    context->height = height;
    context->pix_fmt = input_format(*encoder);
    context->sample_aspect_ratio = input.sample_aspect;
    context->framerate = input.frame_rate;
    // The old MPEG codecs count frames too.
    const bool fixed_rate =
        !muxer.has_timestamps() || av_match_name(encoder->name, "mpeg1video,mpeg2video,mpeg4") != 0;
    context->time_base = fixed_rate ? av_inv_q(input.frame_rate) : input.time_base;
    // The delay of B-frames would put the picture behind the sound.
    if (!muxer.has_timestamps()) context->max_b_frames = 0;
    // Players slow down any faster GIF.
    if (encoder->id == AV_CODEC_ID_GIF) context->time_base = {1, 50};
    const bool jpeg = std::string_view{av_get_pix_fmt_name(context->pix_fmt)}.starts_with("yuvj") ||
                      encoder->id == AV_CODEC_ID_MJPEG;
    context->color_range = jpeg ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    context->colorspace = input.matrix;
    context->color_primaries = input.primaries;
    context->color_trc = input.transfer;
    context->thread_count = options.threads;
    Dictionary settings;
    tune(*context, options, settings);
    const int code = is_on_gpu(*encoder)
                         ? open_on_gpu(muxer, *context, settings, options.gpu.value_or(0))
                         : muxer.open_encoder(*context, settings);
    if (code >= 0) return context;
    const std::string detail = take_logged_error();
    problem = fmt::format("{} does not open: {}", encoder->name,
                          detail.empty() ? error_text(code) : detail);
    log().debug("{}", problem);
  }
  if (!options.speed.empty()) fail<UsageError>("with --speed {}, {}", options.speed, problem);
  fail("{}: {}", muxer.failure(), problem);
}

std::vector<std::string> working_encoders(std::optional<int> gpu) {
  OutputFile nowhere{"/dev/null", false};
  const Muxer muxer{nowhere, true};
  std::vector<std::string> names;
  for (const KnownEncoder& known : kEncoders) {
    const AVCodec* encoder = avcodec_find_encoder_by_name(known.name);
    if (encoder == nullptr) continue;
    try {
      // FFmpeg lists NVENC whether or not there is one; only opening it tells.
      if (is_on_gpu(*encoder))
        open_video_encoder(muxer, {}, 640, 480, {.codec = known.name, .gpu = gpu});
      names.emplace_back(known.name);
    } catch (const Error& error) {
      log().debug("{}", error.what());
    }
  }
  return names;
}

}  // namespace flowtrack::media
