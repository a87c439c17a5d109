#include "media/sources/container.hpp"

extern "C" {
#include <libavdevice/avdevice.h>
}

#include <array>
#include <span>

#include "core/layout.hpp"
#include "core/log.hpp"
#include "media/camera.hpp"
#include "media/sources/playlist.hpp"

namespace flowtrack::media {
namespace {

using Kind = Location::Kind;

// A playlist may name other files, but a file may not reach the network, nor a stream the disk.
constexpr std::string_view kLocalProtocols = "file,crypto,data";
constexpr std::string_view kNetworkProtocols =
    "http,https,httpproxy,tcp,tls,udp,rtp,srtp,srt,rtmp,rtmps,crypto";

/// FFmpeg shows text files as video, and cover art as a video stream.
bool is_moving_picture(const AVStream& stream) {
  const AVCodecID codec = stream.codecpar->codec_id;
  return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         (stream.disposition & (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS)) ==
             0 &&
         codec != AV_CODEC_ID_ANSI && codec != AV_CODEC_ID_BINTEXT && codec != AV_CODEC_ID_XBIN &&
         codec != AV_CODEC_ID_IDF;
}

void check_sizes(const AVFormatContext& format, std::string_view name) {
  for (const AVStream* stream : std::span{format.streams, format.nb_streams}) {
    const AVCodecParameters& codec = *stream->codecpar;
    if (is_moving_picture(*stream) && codec.width > 0 && codec.height > 0)
      check_frame_size(codec.width, codec.height, name);
  }
}

/// It decodes a little, so it too needs the limit on a frame's size.
int find_stream_info(AVFormatContext& format) {
  std::vector<Dictionary> owners(format.nb_streams);
  std::vector<AVDictionary*> limits;
  for (Dictionary& owner : owners) {
    owner.set("max_pixels", kMaxPaddedPixels);
    limits.push_back(*owner.address());
  }
  const int code = avformat_find_stream_info(&format, limits.empty() ? nullptr : limits.data());
  for (std::size_t i = 0; i < owners.size(); ++i) *owners[i].address() = limits[i];
  return code;
}

const AVInputFormat* configure_camera(const std::string& device, const InputOptions& options,
                                      Dictionary& settings) {
  static std::once_flag once;
  std::call_once(once, avdevice_register_all);
  const Size size = options.size.value_or(Size{});
  const Camera camera = describe_camera(device);
  const CameraMode mode =
      choose_mode(camera.modes, {options.format, size.width, size.height, options.fps});
  if (!mode.format.empty()) settings.set("input_format", mode.format);
  if (mode.width > 0) settings.set("video_size", fmt::format("{}x{}", mode.width, mode.height));
  if (mode.rate > 0) settings.set("framerate", mode.rate);
  log().info("{} is {}, as {}", device, camera.name,
             mode.format.empty() ? "it is set" : mode.format);
  const AVInputFormat* v4l2 = av_find_input_format("v4l2");
  if (v4l2 == nullptr) fail("cannot open {}: this FFmpeg was built without V4L2", device);
  return v4l2;
}

/// FFmpeg does not ask the driver, and untagged 720p would pass for BT.709.
void tag_camera_colour(const std::string& device, AVCodecParameters& codec) {
  const auto colour = camera_colour(device);
  if (!colour || codec.codec_id != AV_CODEC_ID_RAWVIDEO) return;
  constexpr std::array kMatrices{AVCOL_SPC_SMPTE170M, AVCOL_SPC_BT709, AVCOL_SPC_BT2020_NCL};
  codec.color_space = kMatrices.at(static_cast<std::size_t>(colour->matrix));
  codec.color_range = colour->full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
}

}  // namespace

Container::Container(const Location& location, SourceContext& context)
    : location_{location}, context_{context} {
  take_logged_error();
  context.timed_out = false;
  open();
  if (is_format("tiff_pipe") && (location.kind == Kind::pipe || location.kind == Kind::url))
    fail("{} is a TIFF, whose pages can be read only from a file; save it, and give its name",
         location.name);
  check_sizes(*format_, location.name);
  probe();
  check_sizes(*format_, location.name);

  const auto rank = [](const AVStream* stream) {
    return std::tuple{is_moving_picture(*stream),
                      (stream->disposition & AV_DISPOSITION_DEFAULT) != 0,
                      std::int64_t{stream->codecpar->width} * stream->codecpar->height};
  };
  const std::span streams{format_->streams, format_->nb_streams};
  const auto best = std::ranges::max_element(streams, {}, rank);
  if (best == streams.end() || !is_moving_picture(**best)) fail("{} holds no video", location.name);
  video_ = *best;
  if (location.kind == Kind::camera) tag_camera_colour(location.address, *video_->codecpar);
}

void Container::open() {
  const InputOptions& options = context_.options;
  Dictionary settings;
  settings.set("protocol_whitelist",
               location_.kind == Kind::url ? kNetworkProtocols : kLocalProtocols);
  std::string address = location_.address;
  const AVInputFormat* input_format = nullptr;
  if (location_.kind == Kind::camera) {
    input_format = configure_camera(address, options, settings);
  } else if (location_.kind == Kind::url) {
    hide_from_ffmpeg_log(address);
    settings.set("rtsp_flags", "prefer_tcp");
    settings.set("overrun_nonfatal", 1);
    settings.set("fpsprobesize", 3);
  } else {
    if (location_.kind == Kind::pipe) pipe_.emplace(location_, context_.stop);
    // The prefix keeps a colon in the name from reading as a protocol.
    address = pipe_ ? "" : "file:" + address;
    settings.set("pattern_type", "none");
    // A playlist on disk whose recorder died has no end mark, and FFmpeg would join it near
    // its end and wait for more.
    settings.set("live_start_index", 0);
    settings.set("m3u8_hold_counters", 5);
    if (options.fps > 0) settings.set("framerate", options.fps);
  }

  AVFormatContext* format = own(avformat_alloc_context()).release();  // a failed open frees it
  format->opaque = &context_.damage;
  format->interrupt_callback = {
      [](void* self) { return static_cast<Container*>(self)->is_interrupted() ? 1 : 0; }, this};
  watch_segments(*format, settings);
  if (pipe_) format->pb = pipe_->context();
  if (location_.kind == Kind::camera) format->flags |= AVFMT_FLAG_NONBLOCK;
  start_timeout();
  if (const int code =
          avformat_open_input(&format, address.c_str(), input_format, settings.address());
      code < 0)
    refuse(code);
  format_.reset(format);
  opened_ = Clock::now();
}

void Container::probe() {
  // The driver has said all, and probing would only delay.
  if (location_.kind == Kind::camera) return;
  // It would decode an image twice.
  if (context_.is_one_image && format_->nb_streams == 1 &&
      format_->streams[0]->codecpar->codec_id != AV_CODEC_ID_NONE)
    return;
  // FFmpeg would wait up to 90 s for a track that a live stream declares, but does not send.
  constexpr int kLongestProbe = 2;
  if (lacks_size()) format_->max_analyze_duration = std::int64_t{kLongestProbe} * AV_TIME_BASE;
  // It would also wait for timestamps where there are none, and hide when those frames came.
  if (lacks_size() && !has_timestamps()) format_->max_ts_probe = format_->fps_probe_size = 0;
  start_timeout(format_->pb == nullptr ? kLongestProbe : 0);
  if (format_->pb != nullptr) probed_bytes_ = 0;
  const int code = find_stream_info(*format_);
  probed_bytes_.reset();
  if (code < 0) refuse(code);
}

void Container::refuse(int code) const {
  if (location_.kind == Kind::camera) fail("{}", camera_advice(location_.name, AVUNERROR(code)));
  if (Clock::now() > deadline_)
    fail("cannot open {}: no answer in {} s", location_.name, context_.options.timeout);
  const std::string detail = take_logged_error();
  fail("cannot open {}: {}{}", location_.name,
       code == AVERROR_INVALIDDATA ? "it is not a readable video" : error_text(code),
       detail.empty() || location_.kind == Kind::url ? "" : " (" + detail + ")");
}

bool Container::has_timestamps() const {
  const AVInputFormat& format = *format_->iformat;
  return (format.flags & AVFMT_NOTIMESTAMPS) == 0 &&
         av_match_name(format.name, "mpjpeg,mjpeg,image2pipe,h264,hevc,m4v,obu,av1") == 0 &&
         !std::string_view{format.name}.ends_with("_pipe");
}

bool Container::lacks_size() const {
  return location_.kind == Kind::url && (format_->pb == nullptr || avio_size(format_->pb) <= 0);
}

void Container::start_timeout(double extra_seconds) {
  if (location_.kind == Kind::camera || location_.kind == Kind::url) {
    deadline_ = Clock::now() + as_duration(context_.options.timeout + extra_seconds);
  }
}

/// Probing is many reads in one call, and only silence between them counts against it.
bool Container::is_interrupted() {
  if (probed_bytes_ && *probed_bytes_ != format_->pb->bytes_read) {
    probed_bytes_ = format_->pb->bytes_read;
    start_timeout();
  }
  if (!should_give_up()) return false;
  context_.timed_out = true;
  return true;
}

bool Container::should_give_up() const {
  // A file never blocks, and reading its sound to the last frame's end must still work.
  return location_.kind != Kind::file && (context_.stop.requested() || Clock::now() > deadline_);
}

double stated_seconds(const std::filesystem::path& file) {
  capture_ffmpeg_log();
  Dictionary settings;
  settings.set("protocol_whitelist", kLocalProtocols);
  AVFormatContext* opened = nullptr;
  if (avformat_open_input(&opened, ("file:" + file.string()).c_str(), nullptr, settings.address()) <
      0)
    return 0;
  const Owned<AVFormatContext> format{opened};
  for (const AVStream* stream : std::span{format->streams, format->nb_streams}) {
    if (!states_its_length(*stream)) return 0;
    if (is_moving_picture(*stream) && stream->duration > 0) {
      return static_cast<double>(stream->duration) * av_q2d(stream->time_base);
    }
  }
  if (format->duration <= 0) find_stream_info(*format);  // a transport stream has no header
  return std::max(static_cast<double>(format->duration) / AV_TIME_BASE, 0.0);
}

}  // namespace flowtrack::media
