#include "media/output/muxer.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "media/compat.hpp"
#include "media/damage.hpp"

namespace flowtrack::media {

const AVOutputFormat& container_for(const std::filesystem::path& name, bool is_regular) {
  const std::string extension = lower_case(name.extension().string());
  // .m4v would be FFmpeg's raw MPEG-4 or its iPod profile; to everyone else it is MP4.
  const bool mp4 = extension == ".m4v" || (extension.empty() && !is_regular);
  const AVOutputFormat* format =
      av_guess_format(mp4 ? "mp4" : nullptr, fmt::format("x{}", extension).c_str(), nullptr);
  const bool holds_video = format != nullptr && format->video_codec != AV_CODEC_ID_NONE &&
                           format->video_codec != AV_CODEC_ID_PNG &&
                           (format->flags & AVFMT_NOFILE) == 0;
  if (!holds_video)
    fail<UsageError>("{} is not a video's name; end it in .mp4, .mkv, .mov, .webm or .avi",
                     name.string());
  return *format;
}

Muxer::Muxer(OutputFile& file, bool as_it_goes)
    : as_it_goes_{as_it_goes || !file.is_regular()},
      failure_{fmt::format("cannot write {}", file.name())} {
  capture_ffmpeg_log();
  // Moving the index to the front reads the file back by this name.
  const std::string url = "file:" + file.working_path().string();
  AVFormatContext* format = nullptr;
  check(avformat_alloc_output_context2(&format, &container_for(file.name(), file.is_regular()),
                                       nullptr, url.c_str()),
        failure_);
  format_.reset(format);

  constexpr int kBufferBytes = 1 << 18;
  const auto on_write = [](void* output, WrittenBytes bytes, int size) {
    const int error = static_cast<OutputFile*>(output)->try_write(
        {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
    return error == 0 ? size : AVERROR(error);
  };
  const auto on_seek = [](void* output, std::int64_t offset, int whence) -> std::int64_t {
    return whence == AVSEEK_SIZE
               ? -1
               : lseek(static_cast<OutputFile*>(output)->descriptor(), offset, whence);
  };
  io_ = own(avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(kBufferBytes)), kBufferBytes, 1,
                               &file, nullptr, on_write, file.is_regular() ? +on_seek : nullptr));
  format_->pb = io_.get();
}

bool Muxer::is_mp4() const { return av_match_name(container().name, "mp4,mov") != 0; }

bool Muxer::has_timestamps() const {
  return av_match_name(container().name, "avi,yuv4mpegpipe,mxf") == 0;
}

bool Muxer::takes(AVCodecID codec) const {
  const int answer = avformat_query_codec(&container(), codec, FF_COMPLIANCE_NORMAL);
  if (answer >= 0) return answer == 1;
  // Transport streams have no list to ask.
  constexpr std::array kBroadcast{AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_AAC,
                                  AV_CODEC_ID_MP3, AV_CODEC_ID_AC3};
  return av_match_name(container().name, "mpegts") != 0 &&
         std::ranges::count(kBroadcast, codec) > 0;
}

AVStream& Muxer::add_stream() {
  AVStream* stream = avformat_new_stream(format_.get(), nullptr);
  if (stream == nullptr) throw std::bad_alloc{};
  last_dts_.push_back(INT64_MIN);
  return *stream;
}

int Muxer::open_encoder(AVCodecContext& encoder, Dictionary& options) const {
  if ((container().flags & AVFMT_GLOBALHEADER) != 0) encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  take_logged_error();
  return avcodec_open2(&encoder, nullptr, options.address());
}

void Muxer::start() {
  Dictionary options;
  if (as_it_goes_) {
    constexpr int kMilliseconds = 1000;
    options.set("movflags", "empty_moov+delay_moov+default_base_moof");
    options.set("frag_duration", kMilliseconds * 1000);
    options.set("cluster_time_limit", kMilliseconds);
    format_->flush_packets = 1;
    format_->max_interleave_delta = AV_TIME_BASE;
  } else {
    options.set("movflags", "faststart");
  }
  take_logged_error();
  check_written(avformat_write_header(format_.get(), options.address()));
}

void Muxer::write(AVPacket& packet, AVRational time_base, AVStream& stream) {
  if (stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO && packet.pts < packet.dts)
    fail("{}: the encoder would have a frame shown before it is decoded; try another --codec",
         failure_);
  av_packet_rescale_ts(&packet, time_base, stream.time_base);
  // A container's coarser clock can make times equal. Where it allows that, they are parted by no
  // more than a tick, or fast footage would be slowed to the clock's rate.
  std::int64_t& last = last_dts_[stream.index];
  const bool may_repeat = (container().flags & AVFMT_TS_NONSTRICT) != 0 && packet.dts < last;
  last = packet.dts = may_repeat ? last : std::max(packet.dts, last + 1);
  packet.pts = std::max(packet.pts, packet.dts);
  packet.stream_index = stream.index;
  packet.pos = -1;
  check_written(av_interleaved_write_frame(format_.get(), &packet));
}

PacketPtr Muxer::next_packet(AVCodecContext& encoder) const {
  PacketPtr packet = own(av_packet_alloc());
  const int code = avcodec_receive_packet(&encoder, packet.get());
  if (code == AVERROR(EAGAIN) || code == AVERROR_EOF) return nullptr;
  check(code, failure_);
  return packet;
}

void Muxer::finish() {
  check_written(av_write_trailer(format_.get()));
  avio_flush(io_.get());
  check_written(0);
}

void Muxer::check_written(int result) const {
  check(io_->error, failure_);
  if (result >= 0) return;
  const std::string detail = take_logged_error();
  fail("{}: {}", failure_, detail.empty() ? error_text(result) : detail);
}

}  // namespace flowtrack::media
