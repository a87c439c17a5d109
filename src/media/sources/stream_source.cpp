// A network stream that is picked up again when it drops.

#include <utility>

#include "core/log.hpp"
#include "media/sources/source.hpp"

namespace flowtrack::media {
namespace {

class StreamSource final : public Source {
 public:
  StreamSource(Location location, SourceContext& context)
      : location_{std::move(location)},
        context_{context},
        connection_context_{context.options, context.stop},
        connection_{open_container(location_, connection_context_)} {
    info = connection_->info;
  }

  Decoded next() override {
    while (connection_) {
      Decoded decoded = connection_->next();
      context_.skipped = connection_context_.skipped.load();
      // Packets get lost on a live stream as a matter of course. A file must come whole.
      if (!info.live) pass_damage_on();
      if (decoded.frame) {
        place_in_time(decoded);
        return decoded;
      }
      pass_audio_on();
      if (info.live) {
        reconnect();
      } else {
        connection_.reset();
      }
    }
    return {};
  }

 private:
  /// The frames after a gap go on at the time that has really passed.
  void place_in_time(Decoded& decoded) {
    const double tick = av_q2d(info.description.time_base);
    std::int64_t& pts = decoded.frame->pts;
    const bool stamped = pts != AV_NOPTS_VALUE;
    if (stamped)
      pts = av_rescale_q(pts, connection_->info.description.time_base, info.description.time_base);
    decoded.after_gap = std::exchange(in_gap_, false) && last_arrival_;
    // A connection's first frames may have no stamps; they go by the wall clock until one comes.
    const bool joins = decoded.after_gap || needs_offset_;
    const double arrival = arrival_of(decoded, joins || !last_arrival_);
    if (joins) {
      const double gap =
          std::max(arrival - *last_arrival_, 1 / av_q2d(info.description.frame_rate));
      if (decoded.after_gap) log().warn("{} is back after {:.1f} s", location_.name, gap);
      needs_offset_ = !stamped;
      if (!stamped) pts = 0;
      offset_ = last_pts_ + std::llround(gap / tick) - pts;
    }
    if (pts != AV_NOPTS_VALUE) last_pts_ = pts += offset_;
    if (!first_captured_) first_captured_ = decoded.captured;
    last_arrival_ = arrival;
    if (!needs_offset_) pass_audio_on();
  }

  /// In seconds on the Clock. It is not when the frame was read: probing holds a connection's first
  /// frames back, and the last ones come out of the decoder only after the timeout.
  [[nodiscard]] double arrival_of(const Decoded& decoded, bool is_first) const {
    constexpr double kMostDrift = 1.01;  // of the sender's clock against ours
    const double read = seconds_between({}, decoded.captured);
    const double tick = av_q2d(info.description.time_base);
    const std::int64_t pts = decoded.frame->pts;
    if (is_first) {
      const std::optional<double>& epoch = connection_->info.epoch;
      return epoch && pts != AV_NOPTS_VALUE
                 ? std::min(read, *epoch + static_cast<double>(pts) * tick)
                 : read;
    }
    const double step =
        pts != AV_NOPTS_VALUE ? static_cast<double>(pts + offset_ - last_pts_) * tick : 0;
    return std::min(read, *last_arrival_ + kMostDrift * std::max(step, 0.0));
  }

  void pass_damage_on() {
    const Damage& damage = connection_context_.damage;
    for (; damage_passed_ < damage.count(); ++damage_passed_)
      context_.damage.note(damage.first_sign());
  }

  /// Sound moves by the same offset as the pictures of its connection.
  void pass_audio_on() {
    const std::scoped_lock lock{connection_context_.audio_mutex, context_.audio_mutex};
    for (PacketPtr& packet : connection_context_.audio) {
      if (!same_audio_) break;
      const AVRational base = info.description.audio[packet->stream_index].time_base;
      packet->pts = packet->dts += av_rescale_q(offset_, info.description.time_base, base);
      context_.audio.push_back(std::move(packet));
    }
    connection_context_.audio.clear();
  }

  void reconnect() {
    const InputOptions& options = context_.options;
    const std::size_t opening = connection_context_.timed_out ? 0 : connection_->info.opening;
    connection_.reset();
    if (context_.stop.requested()) return;
    const bool was_in_gap = std::exchange(in_gap_, true);
    if (!was_in_gap) lost_ = Clock::now();
    // A server that hangs up, and then sends the same again, has a file and no camera.
    if (opening != 0 && options.reconnect > 0 && try_to_connect() &&
        connection_->info.opening == opening) {
      connection_.reset();
      pass_damage_on();
      return;
    }
    if (!was_in_gap && options.reconnect > 0)
      log().warn("{} was lost; trying again for {} s", location_.name, options.reconnect);
    if (connection_ && !was_in_gap) return;
    connection_.reset();
    const auto wanted = [&] {
      const bool has_run_its_time =
          options.duration && first_captured_ &&
          seconds_since(*first_captured_) > options.start + *options.duration;
      return !has_run_its_time && seconds_since(lost_) < options.reconnect;
    };
    while (wanted() && context_.stop.sleep_until(Clock::now() + std::chrono::milliseconds{250})) {
      if (try_to_connect()) return;
    }
    if (!context_.stop.requested())
      context_.damage.note("the stream was lost and did not come back");
  }

  bool try_to_connect() {
    try {
      connection_ = open_container(location_, connection_context_);
      same_audio_ = std::ranges::equal(connection_->info.description.audio, info.description.audio,
                                       is_same_audio);
    } catch (const Error& error) {
      log().debug("{}", error.what());
    }
    return connection_ != nullptr;
  }

  static bool is_same_audio(const AudioTrack& a, const AudioTrack& b) {
    return a.codec->codec_id == b.codec->codec_id && a.codec->sample_rate == b.codec->sample_rate &&
           av_cmp_q(a.time_base, b.time_base) == 0;
  }

  Location location_;
  SourceContext& context_;
  SourceContext connection_context_;
  std::unique_ptr<Source> connection_;
  bool same_audio_ = true;
  bool in_gap_ = false;
  bool needs_offset_ = false;
  std::int64_t offset_ = 0;
  std::int64_t last_pts_ = 0;
  std::optional<Clock::time_point> first_captured_;
  std::optional<double> last_arrival_;
  int damage_passed_ = 0;
  Clock::time_point lost_;
};

}  // namespace

std::unique_ptr<Source> open_stream(const Location& location, SourceContext& context) {
  return std::make_unique<StreamSource>(location, context);
}

}  // namespace flowtrack::media
