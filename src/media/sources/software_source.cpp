#include "media/sources/software_source.hpp"

#include <utility>

#include "core/layout.hpp"

namespace flowtrack::media {

SoftwareSource::SoftwareSource(std::unique_ptr<Demuxer> demuxer, SourceContext& context)
    : context_{context}, demuxer_{std::move(demuxer)} {
  info = demuxer_->describe();
  const Container& container = demuxer_->container();
  // Each frame thread would add a frame of delay to a live source.
  const auto open = [this, &container](int threads, Damage& complaints) {
    return open_decoder(*container.video().codecpar, container.video().time_base, threads,
                        info.live, &complaints, container.location().name);
  };
  decoder_.emplace(open, context.options.threads, info.live, damage());
}

Damage& SoftwareSource::damage() {
  const bool is_camera = demuxer_->container().location().kind == Location::Kind::camera;
  return is_camera ? camera_damage_ : context_.damage;
}

/// A webcam garbles a frame now and then, and most often its first. Only if that goes on is it
/// damage, and the frames are then the best there are.
bool SoftwareSource::drops_garbled_frame() {
  constexpr int kMostInARow = 30;
  if (camera_damage_.count() == 0) return false;
  const bool drops = ++garbled_in_a_row_ <= kMostInARow;
  if (drops) {
    ++context_.skipped;
  } else {
    context_.damage.note(camera_damage_.first_sign());
  }
  camera_damage_.forgive();
  return drops;
}

Decoded SoftwareSource::next() {
  Decoded decoded = decode();
  for (; decoded.frame; decoded = decode()) {
    if (camera_damage_.count() == 0) garbled_in_a_row_ = 0;
    if (!drops_garbled_frame()) break;
  }
  // A seek goes to a keyframe, and that may lie behind what has been delivered.
  while (has_sought_ && decoded.frame && decoded.frame->pts <= latest_pts_) decoded = decode();
  has_sought_ = false;
  if (decoded.frame) latest_pts_ = std::max(latest_pts_, decoded.frame->pts);
  return decoded;
}

Decoded SoftwareSource::decode() {
  FramePtr frame = own(av_frame_alloc());
  for (int code = 0; (code = decoder_->receive(frame)) != 0;) {
    if (code == AVERROR_EOF || (code == AVERROR(EAGAIN) && flushed_)) return {};
    if (code != AVERROR(EAGAIN)) damage().note(error_text(code));
    if (code == AVERROR(ENOMEM)) throw std::bad_alloc{};
    if (code == AVERROR(EAGAIN)) feed();
  }
  check_frame_size(frame->width, frame->height, demuxer_->container().location().name);
  if (damage_before_joining_) context_.damage.forgive(*std::exchange(damage_before_joining_, {}));
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
    damage().note("a frame could not be decoded whole");
  }
  // After one wild stamp FFmpeg's best effort goes by decoding times, which may be a frame off.
  if (frame->pts == AV_NOPTS_VALUE) frame->pts = frame->best_effort_timestamp;
  return {std::move(frame), last_read_};
}

void SoftwareSource::feed() {
  const bool is_stream = info.live && demuxer_->container().location().kind == Location::Kind::url;
  const PacketPtr packet = is_stream ? read_keeping_up() : demuxer_->read();
  last_read_ = Clock::now();
  flushed_ = !packet;
  // A broadcast that was joined between keyframes is not damaged, though it cannot be decoded yet.
  if (packet && !std::exchange(started_, true) && (packet->flags & AV_PKT_FLAG_KEY) == 0) {
    damage_before_joining_ = context_.damage.count();
  }
  if (const int code = decoder_->send(packet.get()); code < 0) {
    damage().note(error_text(code));
    drops_garbled_frame();  // no picture will come of it
  }
}

/// Where decoding is slower than the stream, the backlog is dropped up to a fresh keyframe.
PacketPtr SoftwareSource::read_keeping_up() {
  constexpr double kMaxBacklog = 1;
  constexpr double kWaited = 0.005;
  for (bool dropping = false;; ++context_.skipped) {
    const Clock::time_point asked = Clock::now();
    PacketPtr packet = demuxer_->read();
    if (!packet || packet->dts == AV_NOPTS_VALUE) return packet;
    const double lag =
        seconds_since({}) - static_cast<double>(packet->dts) * av_q2d(info.description.time_base);
    // Having had to wait shows that there is no backlog, whatever the two clocks say.
    least_lag_ = seconds_since(asked) > kWaited ? lag : std::min(lag, least_lag_.value_or(lag));
    dropping =
        lag - *least_lag_ > kMaxBacklog || (dropping && (packet->flags & AV_PKT_FLAG_KEY) == 0);
    if (!dropping) return packet;
  }
}

bool SoftwareSource::skip_towards(std::int64_t pts) {
  if (!demuxer_->seek_before(pts)) return false;
  decoder_->flush();
  flushed_ = false;
  has_sought_ = true;
  damage_before_joining_ = context_.damage.count();
  return true;
}

std::unique_ptr<Source> open_software(const Location& location, SourceContext& context) {
  return std::make_unique<SoftwareSource>(std::make_unique<Demuxer>(location, context), context);
}

}  // namespace flowtrack::media
