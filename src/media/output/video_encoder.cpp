#include "media/output/video_encoder.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <array>
#include <mutex>

#include "core/log.hpp"
#include "media/compat.hpp"
#include "media/damage.hpp"
#include "media/output/cuda_context.hpp"

namespace flowtrack::media {
namespace {

/// x264's names, the fastest first, which stand for a like speed of each encoder.
using Speeds = std::array<std::string_view, 10>;
constexpr Speeds kX264{"ultrafast", "superfast", "veryfast", "faster",   "fast",
                       "medium",    "slow",      "slower",   "veryslow", "placebo"};
constexpr Speeds kNvenc{"p1", "p2", "p4", "p4", "p5", "p5", "p6", "p6", "p7", "p7"};
constexpr Speeds kVpx{"8", "7", "5", "4", "3", "2", "1", "1", "0", "0"};
constexpr Speeds kSvt{"12", "11", "10", "9", "8", "7", "5", "4", "2", "1"};
constexpr Speeds kAom{"8", "8", "8", "7", "6", "5", "4", "3", "2", "1"};
constexpr std::string_view kUsualSpeed = "veryfast";

struct KnownEncoder {
  std::string_view codec;
  const char* name;
  const char* speed_option;
  const Speeds* speeds;
  const char* quality_option;
  int usual_quality;
  int best_quality;         ///< 1 where 0 would leave the choice to the encoder
  const char* live_option;  ///< and value, that keep it from holding frames back
  const char* live_value;
};

/// For each codec, in order of preference.
constexpr std::array<KnownEncoder, 8> kEncoders{{
    {"h264", "h264_nvenc", "preset", &kNvenc, "cq", 23, 1, "delay", "0"},
    {"h264", "libx264", "preset", &kX264, "crf", 20, 0, "tune", "zerolatency"},
    {"hevc", "hevc_nvenc", "preset", &kNvenc, "cq", 25, 1, "delay", "0"},
    {"hevc", "libx265", "preset", &kX264, "crf", 23, 0, "tune", "zerolatency"},
    {"vp9", "libvpx-vp9", "cpu-used", &kVpx, "crf", 28, 0, "deadline", "realtime"},
    {"av1", "av1_nvenc", "preset", &kNvenc, "cq", 28, 1, "delay", "0"},
    {"av1", "libsvtav1", "preset", &kSvt, "crf", 30, 1, "svtav1-params", "lookahead=0"},
    {"av1", "libaom-av1", "cpu-used", &kAom, "crf", 30, 0, "usage", "realtime"},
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
    return encoder == nullptr || (is_on_gpu(*encoder) && !options.prefers_gpu);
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

/// A try at NVENC takes longer than a short clip does, even one that fails. So a card that has no
/// encoder for a size is not asked again. Other failures pass, as when its sessions are all taken.
int open_on_gpu(const Muxer& muxer, AVCodecContext& context, Dictionary& settings, int gpu) {
  static std::mutex mutex;
  static std::map<std::tuple<AVCodecID, int, int, int>, int> refusals;
  const std::lock_guard lock{mutex};
  const std::tuple task{context.codec_id, gpu, context.width, context.height};
  if (const auto known = refusals.find(task); known != refusals.end()) return known->second;
  // FFmpeg 5.1 to 6.1 give NVENC's B-frames decoding times that lie after their showing.
  context.max_b_frames = 0;
  settings.set("gpu", gpu);
  share_cuda_context(gpu, context);
  const int result = muxer.open_encoder(context, settings);
  if (result == AVERROR(ENOSYS) || result == AVERROR(ENOENT)) refusals[task] = result;
  return result;
}

std::string_view own_speed(const KnownEncoder& encoder, std::string_view speed) {
  const auto* const named = std::ranges::find(kX264, speed.empty() ? kUsualSpeed : speed);
  return named != kX264.end() ? encoder.speeds->at(named - kX264.begin()) : speed;
}

void tune(AVCodecContext& context, const EncoderOptions& options, Dictionary& settings) {
  const auto* const known =
      std::ranges::find(kEncoders, std::string_view{context.codec->name}, &KnownEncoder::name);
  if (known == kEncoders.end()) {
    if (!options.speed.empty() &&
        av_opt_set(&context, "preset", options.speed.c_str(), AV_OPT_SEARCH_CHILDREN) < 0)
      fail<UsageError>("{} has no --speed {}", context.codec->name, options.speed);
    // The older codecs have a quantiser of 1 to 31.
    context.flags |= AV_CODEC_FLAG_QSCALE;
    context.global_quality = FF_QP2LAMBDA * std::clamp(options.quality.value_or(20) / 6, 1, 31);
    return;
  }
  settings.set(known->speed_option, own_speed(*known, options.speed));
  settings.set(known->quality_option,
               std::max(options.quality.value_or(known->usual_quality), known->best_quality));
  if (options.live) settings.set(known->live_option, known->live_value);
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
    const int code = is_on_gpu(*encoder) ? open_on_gpu(muxer, *context, settings, options.gpu)
                                         : muxer.open_encoder(*context, settings);
    if (code >= 0) return context;
    const std::string detail = take_logged_error();
    problem = fmt::format("{} does not open: {}", encoder->name,
                          detail.empty() ? error_text(code) : detail);
    log().debug("{}", problem);
  }
  if (!options.speed.empty() && std::ranges::count(kX264, options.speed) == 0)
    fail<UsageError>("with --speed {}, {}", options.speed, problem);
  fail("{}: {}", muxer.failure(), problem);
}

std::vector<std::string> working_encoders() {
  OutputFile nowhere{"/dev/null", false};
  const Muxer muxer{nowhere, true};
  std::vector<std::string> names;
  for (const KnownEncoder& known : kEncoders) {
    const AVCodec* encoder = avcodec_find_encoder_by_name(known.name);
    if (encoder == nullptr) continue;
    try {
      // FFmpeg lists NVENC whether or not there is one; only opening it tells.
      if (is_on_gpu(*encoder)) open_video_encoder(muxer, {}, 640, 480, {{.codec = known.name}});
      names.emplace_back(known.name);
    } catch (const Error& error) {
      log().debug("{}", error.what());
    }
  }
  return names;
}

}  // namespace flowtrack::media
