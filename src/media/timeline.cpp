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
  sort_first_stamp();
  Decoded decoded = std::move(ahead_.front());
  ahead_.pop_front();
  AVFrame& frame = *decoded.frame;
  frame.pts = repair(frame.pts);
  last_ = frame.pts;
  // Only the last frame's length shows in a video; the others last until the next.
  std::int64_t& length = duration_of(frame);
  length = length > 0 ? length * fineness_ : usual_step_;
  return decoded;
}

void Timeline::skip_towards(std::int64_t ticks) { source_.skip_towards(source_pts(ticks)); }

void Timeline::read_ahead() {
  const std::size_t wanted = source_.info.live ? 1 : kLookahead + 1;
  while (!ended_ && ahead_.size() < wanted) {
    Decoded decoded = source_.next();
    ended_ = !decoded.frame;
    if (ended_) break;
    std::int64_t& pts = decoded.frame->pts;
    constexpr std::int64_t kAbsurd = std::int64_t{1} << 52;
    pts = pts > -kAbsurd && pts < kAbsurd ? pts * fineness_ : AV_NOPTS_VALUE;
    ahead_.push_back(std::move(decoded));
  }
}

/// Some muxers stamp frames in the order of decoding: the right times, on the wrong frames.
void Timeline::sort_first_stamp() {
  std::int64_t& first = ahead_.front().frame->pts;
  for (Decoded& later : ahead_) {
    std::int64_t& stamp = later.frame->pts;
    const bool unused = stamp != AV_NOPTS_VALUE && (!last_ || stamp + offset_ > *last_);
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
