#include "media/timeline.hpp"

#include <utility>

#include "media/compat.hpp"

namespace flowtrack::media {
namespace {

/// How far B-frames can put a timestamp out of place.
constexpr std::size_t kLookahead = 4;
/// In frames. A stamp that is further back is a clock starting again.
constexpr int kFarthestSwap = 8;

std::int64_t fineness_for(AVRational time_base, AVRational frame_rate) {
  constexpr double kTicksPerFrame = 16;
  return static_cast<std::int64_t>(
      std::clamp(std::ceil(kTicksPerFrame * av_q2d(time_base) * av_q2d(frame_rate)), 1.0, 1000.0));
}

}  // namespace

Timeline::Timeline(Source& source)
    : source_{source},
      fineness_{
          fineness_for(source.info.description.time_base, source.info.description.frame_rate)},
      time_base_{av_div_q(source.info.description.time_base, {static_cast<int>(fineness_), 1})},
      usual_step_{std::max<std::int64_t>(
          av_rescale_q(1, av_inv_q(source.info.description.frame_rate), time_base_), 1)} {}

Decoded Timeline::next() {
  read_ahead();
  if (ahead_.empty()) return {};
  drop_wild_stamp();
  sort_first_stamp();
  Decoded decoded = std::move(ahead_.front());
  ahead_.pop_front();
  AVFrame& frame = *decoded.frame;
  frame.pts = repair(frame.pts);
  last_ = frame.pts;
  last_captured_ = decoded.captured;
  // Only the last frame's length shows in a video; the others last until the next.
  std::int64_t& length = duration_of(frame);
  length = length > 0 ? length * fineness_ : usual_step_;
  return decoded;
}

bool Timeline::skip_towards(std::int64_t ticks) { return source_.skip_towards(source_pts(ticks)); }

void Timeline::read_ahead() {
  // Looking ahead delays a live source, so there it takes a reason.
  while (!ended_ && ahead_.size() <= kLookahead &&
         (ahead_.empty() || !source_.info.live || outruns_its_arrival(ahead_.front()))) {
    Decoded decoded = source_.next();
    ended_ = !decoded.frame;
    if (ended_) break;
    std::int64_t& pts = decoded.frame->pts;
    constexpr std::int64_t kAbsurd = std::int64_t{1} << 52;
    pts = pts > -kAbsurd && pts < kAbsurd ? pts * fineness_ : AV_NOPTS_VALUE;
    ahead_.push_back(std::move(decoded));
  }
}

bool Timeline::outruns_its_arrival(const Decoded& decoded) const {
  if (!last_ || decoded.frame->pts == AV_NOPTS_VALUE) return false;
  const double waited = seconds_between(last_captured_, decoded.captured) / av_q2d(time_base_);
  return decoded.frame->pts + offset_ - *last_ - std::llround(waited) > kFarthestSwap * usual_step_;
}

/// A stamp that is out of its place, where the frames after it go on as if it were not.
void Timeline::drop_wild_stamp() {
  std::int64_t& first = ahead_.front().frame->pts;
  std::vector<std::int64_t> later;
  for (std::size_t i = 1; i < ahead_.size(); ++i) {
    if (ahead_[i].frame->pts != AV_NOPTS_VALUE) later.push_back(ahead_[i].frame->pts);
  }
  if (first == AV_NOPTS_VALUE || later.empty()) return;
  const std::int64_t far_before = first - kFarthestSwap * usual_step_;
  if (!last_) {
    if (later[0] < far_before) first = std::ranges::min(later) - usual_step_;
    return;
  }
  const std::int64_t last = *last_ - offset_;
  const auto returns = [&](std::int64_t stamp) { return stamp > last && stamp < far_before; };
  const bool is_far = std::ranges::all_of(
      later.end() - std::min(std::ssize(later), std::ptrdiff_t{2}), later.end(), returns);
  // Stamps in the order of decoding leave no frame's place empty.
  const bool leaves_its_place =
      std::ranges::is_sorted(later) && 2 * (later[0] - last) > 3 * usual_step_;
  // FFmpeg's muxing puts a stamp that went back one tick after the last.
  const bool was_pushed =
      fineness_ == 1 && first == last + 1 && std::abs(later[0] - last - 2 * usual_step_) <= slack();
  if (is_far || (leaves_its_place && (later[0] < first || was_pushed))) first = AV_NOPTS_VALUE;
}

/// Some muxers stamp frames in the order of decoding: the right times, on the wrong frames.
void Timeline::sort_first_stamp() {
  std::int64_t& first = ahead_.front().frame->pts;
  for (Decoded& later : ahead_) {
    std::int64_t& stamp = later.frame->pts;
    const bool unused = stamp != AV_NOPTS_VALUE && (!last_ || stamp + offset_ > *last_ + slack());
    if (unused && stamp < first && first - stamp <= kFarthestSwap * usual_step_)
      std::swap(stamp, first);
  }
}

std::int64_t Timeline::repair(std::int64_t stamp) {
  if (stamp != AV_NOPTS_VALUE && !std::exchange(has_clock_, true)) {
    // Frames before the first stamp were counted from zero, wherever the clock starts.
    if (last_ && std::abs(stamp - *last_) > kFarthestSwap * usual_step_)
      offset_ = *last_ + usual_step_ - stamp;
  }
  if (!last_) return stamp == AV_NOPTS_VALUE ? 0 : stamp;
  if (stamp != AV_NOPTS_VALUE && stamp + offset_ > *last_) return stamp + offset_;

  // Missing, repeated or going back: share out the time up to the next stamp that fits.
  for (std::int64_t frames = 2; const Decoded& later : ahead_) {
    const std::int64_t next = later.frame->pts;
    if (has_clock_ && next != AV_NOPTS_VALUE && next + offset_ - *last_ >= frames) {
      return *last_ + std::min((next + offset_ - *last_) / frames, usual_step_);
    }
    ++frames;
  }
  if (stamp == AV_NOPTS_VALUE) return *last_ + usual_step_;
  if (stamp + offset_ > *last_ - usual_step_ && source_.info.live) return *last_ + 1;
  offset_ = *last_ + usual_step_ - stamp;  // the clock has started again
  return stamp + offset_;
}

}  // namespace flowtrack::media
