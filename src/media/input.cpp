#include "media/input.hpp"

#include <future>
#include <utility>

#include "core/option_table.hpp"
#include "media/compat.hpp"
#include "media/finisher.hpp"
#include "media/mask_levels.hpp"
#include "media/normaliser.hpp"
#include "media/sources/demuxer.hpp"
#include "media/timeline.hpp"
#include "media/track_clock.hpp"

namespace flowtrack::media {
namespace {

/// A time on the command line names the frame that it would be printed for.
constexpr double kTimeTolerance = 0.0005;

}  // namespace

class Input::Impl {
 public:
  Impl(const Location& location, InputOptions options, const Stop& stop)
      : options_{std::move(options)}, stop_{&stop}, context_{options_, stop_} {
    try {
      start(location);
    } catch (const Error&) {
      if (!stop.requested()) throw;
    }
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { stop_.request(); }  // a source's own threads may be waiting for input

  bool read(InputFrame& out) {
    Decoded decoded = next_normalised();
    const int damage = decoded.frame ? decoded.damage_so_far : context_.damage.count();
    damaged_frames_ += damage > std::exchange(damage_seen_, damage) ? 1 : 0;
    if (!decoded.frame) return false;
    out.index = frames_++ + context_.skipped - skipped_at_start_;
    out.origin = std::move(decoded.origin);
    out.ticks = last_ticks_ = decoded.frame->pts - origin_;
    out.length = std::max<std::int64_t>(duration_of(*decoded.frame), 1);
    end_ = decoded.frame->pts + out.length;
    out.after_gap = decoded.after_gap;
    gaps_ += decoded.after_gap ? 1 : 0;
    take_audio(out.audio, end_);

    out.position = seconds(out.ticks);
    shape_.time = clock_->advance(out.position, possible_loss());
    finisher_->finish(decoded, shape_, out);
    out.may_drop = out.ticks > 0 && out.position >= opening_seconds_ && out.luma_as_before.empty();

    out.captured = decoded.captured;
    if (options_.realtime && !source_->info.live) {
      if (frames_ == 1) played_from_ = Clock::now();
      out.captured = played_from_ + as_duration(out.position);
      context_.stop.sleep_until(out.captured);
    }
    out.decoded = Clock::now();
    return true;
  }

  [[nodiscard]] Bookmark bookmark() const {
    return {last_ticks_,
            finisher_->levels ? std::make_shared<Levels>(*finisher_->levels) : nullptr};
  }

  void skip_past(const Bookmark& bookmark) {
    const std::int64_t pts = origin_ + bookmark.ticks;
    context_.seeks_anywhere = true;
    timeline_->skip_towards(pts);
    for (Decoded passed; (passed = next_normalised()).frame && passed.frame->pts < pts;) {
    }
    if (bookmark.levels) finisher_->levels = *bookmark.levels;
  }

  const std::vector<PacketPtr>& finish_audio() {
    std::call_once(audio_finished_, [&] {
      const bool cut_short = past_duration_ || context_.stop.requested();
      if (!timeline_) return;
      if (cut_short) source_->read_audio_until(timeline_->source_pts(end_));
      take_audio(last_audio_, cut_short ? std::optional{end_} : std::nullopt);
    });
    return last_audio_;
  }

  void note_damage(std::string_view sign) {
    if (!source_->info.live) context_.damage.note(sign);
  }

  [[nodiscard]] Origin origin_of(const InputFrame& frame) const {
    return frame.origin ? *frame.origin : Origin{frames_before_.get() + frame.index, file_};
  }

  [[nodiscard]] const Frame& shape() const { return shape_; }
  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] bool is_deep() const { return finisher_->levels.has_value(); }
  [[nodiscard]] bool is_live() const {
    return options_.realtime || (source_ && source_->info.live);
  }

  [[nodiscard]] std::optional<double> expected_seconds() const {
    if (!source_ || !source_->info.seconds) return options_.duration;
    return std::min(*source_->info.seconds - options_.start, options_.duration.value_or(INFINITY));
  }

  [[nodiscard]] InputStatus status() const {
    return {frames_,
            context_.skipped,
            gaps_,
            context_.damage.count(),
            damaged_frames_,
            context_.damage.first_sign(),
            source_ ? source_->info.decoder : "",
            seconds(origin_ - first_)};
  }

 private:
  void start(const Location& location) {
    validate({.read = options_});
    source_ = open_source(location, context_);
    if (location.kind == Location::Kind::file) file_ = location.address;
    if (location.kind == Location::Kind::url) opening_seconds_ = 1;
    Timeline& timeline = *(timeline_ = std::make_unique<Timeline>(*source_));
    description_ = source_->info.description;
    description_.time_base = timeline.time_base();
    Decoded decoded = timeline.next();
    if (!decoded.frame) {
      const std::string sign = context_.damage.first_sign();
      if (location.kind == Location::Kind::pipe && sign.ends_with("partial file")) {
        fail(
            "{} is an MP4 with its index at the end, which a pipe cannot deliver; give the file's "
            "name",
            location.name);
      }
      fail("{} has no frame that can be decoded{}", location.name,
           sign.empty() ? "" : " (" + sign + ")");
    }
    decoded = skip_to_start(location, std::move(decoded));
    skipped_at_start_ = context_.skipped;
    // A camera was asked for that rate, and its own clock tells what it gives.
    clock_.emplace(TrackClock::Rates{av_q2d(source_->info.description.time_base),
                                     1 / av_q2d(description_.frame_rate),
                                     location.kind == Location::Kind::camera ? 0
                                     : options_.fps > 0                      ? options_.fps
                                                                             : source_->info.fps});
    if (options_.content == Content::mask) decoded.frame = flatten_mask(std::move(decoded.frame));
    if (options_.content == Content::opacity) decoded.frame = opacity_of(std::move(decoded.frame));
    const bool looks_ahead = !is_live() && location.kind != Location::Kind::pipe;
    normaliser_ = std::make_unique<Normaliser>(*decoded.frame, description_, options_, looks_ahead);
    shape_ = normaliser_->shape();
    finisher_.emplace(description_, options_);
    if (normaliser_->bits() > 8) {
      finisher_->levels.emplace(normaliser_->bits(), normaliser_->is_gray(),
                                description_.transfer != AVCOL_TRC_UNSPECIFIED,
                                shape_.colour.full_range);
    }
    normalise(std::move(decoded));
  }

  Decoded skip_to_start(const Location& location, Decoded decoded) {
    first_ = origin_ = decoded.frame->pts;
    const std::int64_t from = timeline_->source_pts(first_);
    const bool has_jumped =
        options_.start > 0 &&
        timeline_->skip_towards(first_ + std::llround(options_.start / seconds(1)));
    std::int64_t passed = 0;
    for (; seconds(decoded.frame->pts - first_) < options_.start - kTimeTolerance; ++passed) {
      origin_ = decoded.frame->pts;
      std::vector<PacketPtr> unwanted;
      take_audio(unwanted, origin_);
      if (!(decoded = timeline_->next()).frame)
        fail("{} has no frame at or after the start, {} s", location.name, options_.start);
    }
    origin_ = decoded.frame->pts;
    // Counting what was jumped over means reading it, so that waits until somebody asks.
    frames_before_ = std::async(std::launch::deferred, [=, to = timeline_->source_pts(origin_)] {
      return has_jumped ? count_frames(location, from, to) : passed;
    });
    return decoded;
  }

  TrackClock::Loss possible_loss() const {
    return source_->info.live ? TrackClock::Loss::time
           : damage_seen_ > 0 ? TrackClock::Loss::frames
                              : TrackClock::Loss::none;
  }

  void normalise(Decoded decoded) {
    decoded.damage_so_far = context_.damage.count();
    normaliser_->push(std::move(decoded));
  }

  Decoded next_normalised() {
    if (!normaliser_ || (options_.realtime && context_.stop.requested())) return {};
    while (!ended_ && normaliser_->has_room()) {
      Decoded decoded = timeline_->next();
      past_duration_ = decoded.frame && options_.duration &&
                       seconds(decoded.frame->pts - first_) >=
                           options_.start + *options_.duration - kTimeTolerance;
      ended_ = !decoded.frame || past_duration_;
      if (!ended_) normalise(std::move(decoded));
    }
    return normaliser_->pull();
  }

  /// Moves the sound that starts before `until` to `packets`, timed from the first frame.
  void take_audio(std::vector<PacketPtr>& packets, std::optional<std::int64_t> until) {
    const std::lock_guard lock{context_.audio_mutex};
    for (PacketPtr& packet : context_.audio) {
      const AVRational base = description_.audio[packet->stream_index].time_base;
      if (until && av_compare_ts(packet->dts, base, *until, description_.time_base) >= 0) continue;
      const std::int64_t origin = av_rescale_q(origin_, description_.time_base, base);
      packet->pts = (packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts) - origin;
      packet->dts -= origin;
      // What ends just before the first frame primes the decoder; the container hides it.
      constexpr double kPriming = 0.03;
      const bool wanted =
          static_cast<double>(packet->dts + packet->duration) * av_q2d(base) > -kPriming;
      if (wanted) packets.push_back(std::move(packet));
      packet.reset();
    }
    std::erase(context_.audio, nullptr);
  }

  [[nodiscard]] double seconds(std::int64_t ticks) const {
    return static_cast<double>(ticks) * description_.time_base.num / description_.time_base.den;
  }

  InputOptions options_;
  Stop stop_;
  SourceContext context_;
  Description description_;
  Frame shape_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<Timeline> timeline_;
  std::unique_ptr<Normaliser> normaliser_;
  std::optional<Finisher> finisher_;
  std::optional<TrackClock> clock_;
  std::int64_t first_ = 0;      ///< timestamps: of the input's first frame,
  std::int64_t origin_ = 0;     ///< of the first that is delivered,
  std::int64_t end_ = 0;        ///< and of the latest one's end
  double opening_seconds_ = 0;  ///< that come in a burst because they were held back, not late
  std::filesystem::path file_;
  std::shared_future<std::int64_t> frames_before_;
  std::int64_t last_ticks_ = 0;
  std::int64_t frames_ = 0;
  std::int64_t skipped_at_start_ = 0;
  std::int64_t damaged_frames_ = 0;
  int damage_seen_ = 0;
  int gaps_ = 0;
  std::once_flag audio_finished_;
  std::vector<PacketPtr> last_audio_;
  bool ended_ = false;
  bool past_duration_ = false;
  Clock::time_point played_from_;
};

Input::Input(const Location& location, const InputOptions& options, const Stop& stop)
    : impl_{std::make_unique<Impl>(location, options, stop)} {}
Input::~Input() = default;

bool Input::read(InputFrame& frame) { return impl_->read(frame); }
Bookmark Input::bookmark() const { return impl_->bookmark(); }
void Input::skip_past(const Bookmark& bookmark) { impl_->skip_past(bookmark); }
const std::vector<PacketPtr>& Input::finish_audio() { return impl_->finish_audio(); }
void Input::note_damage(std::string_view sign) { impl_->note_damage(sign); }
Origin Input::origin_of(const InputFrame& frame) const { return impl_->origin_of(frame); }
const Frame& Input::shape() const { return impl_->shape(); }
const Description& Input::description() const { return impl_->description(); }
double Input::sample_aspect() const { return av_q2d(description().sample_aspect); }
bool Input::is_deep() const { return impl_->is_deep(); }
bool Input::is_live() const { return impl_->is_live(); }
std::optional<double> Input::expected_seconds() const { return impl_->expected_seconds(); }
InputStatus Input::status() const { return impl_->status(); }

}  // namespace flowtrack::media
