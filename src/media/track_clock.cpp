#include "media/track_clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flowtrack::media {
namespace {

constexpr double kMillisecond = 0.001;
/// QuickTime counts in 600ths. Coarser ticks, as in a GIF, are how long a frame is really shown.
constexpr double kCoarsestRounding = 0.002;
/// In a live source, a longer step is a stall and not frames that were lost.
constexpr double kStall = 1;

bool is_multiple(double value, double unit, double tolerance) {
  return std::abs(std::remainder(value, unit)) <= tolerance;
}

}  // namespace

double TrackClock::advance(double stamp, Loss loss) {
  // A file that was remuxed from Matroska has finer ticks, but no finer times.
  in_milliseconds_ = in_milliseconds_ && is_multiple(stamp, kMillisecond, rates_.tick);
  const std::optional<double> last = std::exchange(last_stamp_, stamp);
  if (!last) return time_;
  if (rates_.fps == 0) return time_ = unrounded(stamp);

  const double step = stamp - *last;
  if (loss == Loss::time && step > std::max(kStall, 2 * rates_.period)) {
    pauses_ += step;
  } else {
    frames_ += loss == Loss::frames ? std::max(std::round(step / rates_.period), 1.0) : 1;
  }
  return time_ = frames_ / rates_.fps + pauses_;
}

/// Whole frame periods on from the last time, where rounding explains how the stamp differs.
double TrackClock::unrounded(double stamp) const {
  const double rounding = in_milliseconds_ ? std::max(rates_.tick, kMillisecond) : rates_.tick;
  const double exact = stamp > time_ ? stamp : time_ + rates_.tick / 16;
  if (rounding > kCoarsestRounding || is_multiple(rates_.period, rounding, 1e-9)) return exact;
  const bool is_next = std::abs(stamp - time_ - rates_.period) <= rounding;
  const double periods = is_next ? 1 : std::max(std::round((stamp - time_) / rates_.period), 1.0);
  const double due = time_ + periods * rates_.period;
  // The stated rate is itself rounded, and the clamp takes up its drift in small steps.
  const double time = std::clamp(due, stamp - rounding, stamp + rounding);
  return std::abs(time - due) <= std::min(rounding, rates_.period) / 4 ? time : exact;
}

}  // namespace flowtrack::media
