#pragma once

#include <deque>
#include <optional>
#include <vector>

namespace flowtrack::media {

/// Tells when frames were taken from when they came, in seconds.
///
/// The network's jitter is smoothed away at no delay. At the start and after a stall, frames come
/// in a burst that says nothing of their times, so those wait until the pace shows again.
class ArrivalClock {
 public:
  void add(double arrival);
  /// No more will come.
  void finish();
  /// The time of the oldest frame not yet taken, if it is known.
  std::optional<double> take();

  /// Between frames. Zero until the first time is known.
  [[nodiscard]] double period() const { return period_; }

 private:
  bool follow(double arrival);
  void measure_period();
  void release();

  double period_ = 0;
  std::optional<double> last_;
  std::vector<double> waiting_;  ///< arrivals
  double watched_ = 0;           ///< while they waited, with a stall counting little
  std::deque<double> known_;
};

}  // namespace flowtrack::media
