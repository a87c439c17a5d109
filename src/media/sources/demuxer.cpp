#include "media/sources/demuxer.hpp"

#include "core/log.hpp"
#include "media/compat.hpp"

namespace flowtrack::media {
namespace {

using Kind = Location::Kind;
constexpr std::int64_t kSecond = AV_TIME_BASE;

bool is_playlist(const AVFormatContext& format) {
  return av_match_name(format.iformat->name, "hls,dash") != 0;
}

bool has_end(const AVFormatContext& format) {
  // A live playlist has a size too, but that is only the list's.
  return format.duration > 0 ||
         (!is_playlist(format) && format.pb != nullptr && avio_size(format.pb) > 0);
}

AudioTrack describe_audio(const AVStream& stream) {
  AudioTrack track{own(avcodec_parameters_alloc()), stream.time_base, stream.disposition, {}};
  check(avcodec_parameters_copy(track.codec.get(), stream.codecpar), "cannot copy an audio track");
  for (const char* key : {"language", "title"}) {
    if (const auto* tag = av_dict_get(stream.metadata, key, nullptr, 0))
      track.tags[key] = tag->value;
  }
  return track;
}

}  // namespace

Demuxer::Demuxer(const Location& location, SourceContext& context)
    : context_{context},
      container_{location, context},
      live_{location.kind == Kind::camera ||
            (location.kind == Kind::url && !has_end(container_.format()))},
      lanes_(container_.format().nb_streams) {
  int audio_tracks = 0;
  for (AVStream* stream : std::span{container_.format().streams, lanes_.size()}) {
    const AVCodecParameters& codec = *stream->codecpar;
    const bool is_audio = codec.codec_type == AVMEDIA_TYPE_AUDIO && context.options.wants_audio;
    if (is_audio && codec.sample_rate > 0 && codec.ch_layout.nb_channels > 0) {
      lanes_[stream->index].audio_index = audio_tracks++;
    } else if (stream != &container_.video()) {
      if (is_audio) {
        log().warn("{}: audio stream {} is empty or unreadable, and is left out", location.name,
                   stream->index);
      }
      stream->discard = AVDISCARD_ALL;
    }
  }
  if (live_ && location.kind == Kind::url && !is_playlist(container_.format()))
    live_ = feed_.emplace(container_, [this] { return read_next(); }).is_live();
}

SourceInfo Demuxer::describe() const {
  AVFormatContext& format = container_.format();
  AVStream& video = container_.video();
  SourceInfo info{.live = live_};
  Description& about = info.description;
  about.time_base = video.time_base;
  for (const AVRational rate :
       {video.avg_frame_rate, av_guess_frame_rate(&format, &video, nullptr)}) {
    if (rate.num > 0 && rate.den > 0) about.frame_rate = rate;
  }
  about.sample_aspect = av_guess_sample_aspect_ratio(&format, &video, nullptr);
  for (const auto type : {AV_PKT_DATA_DISPLAYMATRIX, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
                          AV_PKT_DATA_CONTENT_LIGHT_LEVEL}) {
    if (const auto data = side_data(video, type); !data.empty())
      about.side_data[type] = {data.begin(), data.end()};
  }
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    if (lanes_[i].audio_index >= 0) about.audio.push_back(describe_audio(*format.streams[i]));
  }
  if (format.duration > 0 && states_its_length(video)) {
    info.seconds = static_cast<double>(format.duration) / kSecond;
  }
  if (feed_) feed_->describe(info);
  return info;
}

PacketPtr Demuxer::read() {
  if (context_.stop.requested()) return nullptr;
  PacketPtr packet = feed_ ? feed_->read() : read_next();
  // A camera's driver queues many frames. Where each stands alone, only the newest matters.
  if (container_.location().kind == Kind::camera &&
      container_.video().codecpar->codec_id != AV_CODEC_ID_H264) {
    for (PacketPtr newer = own(av_packet_alloc());
         packet && av_read_frame(&container_.format(), newer.get()) >= 0;) {
      if (newer->size > 0) std::swap(packet, newer);
      av_packet_unref(newer.get());
      ++context_.skipped;
    }
  }
  // Stopping may have cut it short.
  return context_.stop.requested() ? nullptr : std::move(packet);
}

int Demuxer::read_any(AVPacket& packet) {
  int code = 0;
  while ((code = av_read_frame(&container_.format(), &packet)) == AVERROR(EAGAIN)) {
    if (container_.should_give_up()) return AVERROR(ETIMEDOUT);
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  return code;
}

PacketPtr Demuxer::read_next() {
  constexpr int kMaxFailuresInARow = 100;
  container_.start_timeout();
  for (int failures = 0; !ended_;) {
    PacketPtr packet = own(av_packet_alloc());
    const int code = read_any(*packet);
    if (code == AVERROR_INVALIDDATA && ++failures < kMaxFailuresInARow) {
      context_.damage.note("invalid data in the container");
    } else if (code < 0) {
      judge_ending(code);
    } else if (packet->size == 0 && container_.location().kind == Kind::camera) {
      ++context_.skipped;  // FFmpeg empties a buffer that the driver calls bad
    } else if (packet->stream_index < std::ssize(lanes_)) {
      Lane& lane = lanes_[packet->stream_index];
      keep_clock(*packet, lane);
      if (packet->stream_index == container_.video().index) {
        if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0)
          context_.damage.note("a video packet is incomplete");
        if (packet->pos >= 0)
          reach_ = {.last_packet = packet->pos, .data_end = packet->pos + packet->size};
        return packet;
      }
      if (lane.audio_index < 0 || packet->dts == AV_NOPTS_VALUE) continue;
      packet->stream_index = lane.audio_index;
      const std::lock_guard lock{context_.audio_mutex};
      context_.audio.push_back(std::move(packet));
    }
  }
  return nullptr;
}

void Demuxer::keep_clock(AVPacket& packet, Lane& lane) {
  const AVRational base = container_.format().streams[packet.stream_index]->time_base;
  if (packet.dts == AV_NOPTS_VALUE && lane.audio_index >= 0) packet.dts = packet.pts;
  if (packet.dts == AV_NOPTS_VALUE) return;
  const bool may_jump = (container_.format().iformat->flags & AVFMT_TS_DISCONT) != 0;
  const std::int64_t offset =
      av_rescale_q(lane.clock.advance(av_rescale_q(packet.dts, base, kMicroseconds),
                                      av_rescale_q(packet.duration, base, kMicroseconds), may_jump,
                                      latest_offset_),
                   kMicroseconds, base);
  packet.dts += offset;
  if (packet.pts != AV_NOPTS_VALUE) packet.pts += offset;
}

void Demuxer::judge_ending(int code) {
  ended_ = true;
  const AVFormatContext& format = container_.format();
  const Kind kind = container_.location().kind;
  if (context_.stop.requested()) return;
  if (kind == Kind::camera) {
    context_.damage.forgive();
    context_.damage.note(code == AVERROR(ETIMEDOUT) ? "the camera stopped sending"
                                                    : "the camera was unplugged");
    return;
  }
  if (code == AVERROR_EOF && format.pb != nullptr && format.pb->error < 0) code = format.pb->error;
  // FFmpeg calls it an error when a server that gave no length ends by closing the connection.
  const bool closed = code == AVERROR(EIO) && container_.lacks_size() &&
                      (format.pb == nullptr || format.pb->eof_reached != 0);
  if (code != AVERROR_EOF && !closed) context_.damage.note(error_text(code));

  reach_.video_end = lanes_[container_.video().index].clock.end().value_or(0);
  if (ends_early(container_, reach_)) context_.damage.note("it ends early");
}

bool Demuxer::can_seek() const {
  return container_.location().kind == Kind::file &&
         (context_.seeks_anywhere || container_.is_format("mov") ||
          container_.is_format("matroska"));
}

bool Demuxer::seek_before(std::int64_t pts) {
  const AVStream& video = container_.video();
  if (!can_seek()) return false;
  // The margin covers frames that are shown before their keyframe, and sound stored ahead.
  const std::int64_t target = pts - av_rescale_q(2 * kSecond, kMicroseconds, video.time_base);
  const auto reached = lanes_[video.index].clock.end();
  if (!reached || target <= av_rescale_q(*reached, kMicroseconds, video.time_base)) return false;
  if (av_seek_frame(&container_.format(), video.index, target, AVSEEK_FLAG_BACKWARD) < 0)
    return false;
  const std::lock_guard lock{context_.audio_mutex};
  context_.audio.clear();
  ended_ = false;
  return true;
}

void Demuxer::read_audio_until(std::int64_t pts) {
  const AVStream& video = container_.video();
  const std::int64_t wanted = av_rescale_q(pts, video.time_base, kMicroseconds);
  const auto behind = [&](const Lane& lane) {
    return lane.audio_index >= 0 && lane.clock.end().value_or(INT64_MIN) < wanted;
  };
  while (!live_ && std::ranges::any_of(lanes_, behind) &&
         lanes_[video.index].clock.end().value_or(INT64_MAX) < wanted + 5 * kSecond &&
         read_next()) {
  }
}

std::int64_t count_frames(const Location& file, std::int64_t from, std::int64_t to) {
  const InputOptions options;
  const Stop never;
  SourceContext context{options, never};
  Demuxer demuxer{file, context};
  std::int64_t frames = 0;
  for (PacketPtr packet; (packet = demuxer.read()) && packet->dts < to;) {
    const bool is_shown = (packet->flags & AV_PKT_FLAG_DISCARD) == 0;
    frames += is_shown && packet->pts >= from && packet->pts < to ? 1 : 0;
  }
  return frames;
}

}  // namespace flowtrack::media
