#include "media/sources/arrival_clock.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace flowtrack::media {
namespace {

/// A frame that is further from when it was due is no matter of jitter.
constexpr double kStall = 0.25;
/// Long enough for a burst to be over in its first half.
constexpr double kWatch = 3 * kStall;
constexpr double kShortestPeriod = 0.001;
constexpr double kUsualPeriod = 1 / 30.0;

}  // namespace

void ArrivalClock::add(double arrival) {
  if (waiting_.empty() && follow(arrival)) return;
  const double step = waiting_.empty() ? 0 : arrival - waiting_.back();
  waiting_.push_back(arrival);
  watched_ += std::min(step, kStall);
  const bool at_old_pace = step > period_ / 2 && step < 2 * period_;
  if (!at_old_pace && watched_ < kWatch) return;
  if (!at_old_pace) measure_period();
  release();
}

void ArrivalClock::finish() {
  if (waiting_.empty()) return;
  if (!last_) measure_period();
  release();
}

std::optional<double> ArrivalClock::take() {
  if (known_.empty()) return std::nullopt;
  const double time = known_.front();
  known_.pop_front();
  return time;
}

/// An alpha-beta filter, critically damped.
bool ArrivalClock::follow(double arrival) {
  constexpr double kAlpha = 0.25;
  constexpr double kBeta = 0.02;
  const double late = last_ ? arrival - *last_ - period_ : INFINITY;
  if (std::abs(late) > std::max(kStall, period_ / 2)) return false;
  *last_ += std::max(period_ + kAlpha * late, period_ / 2);
  period_ = std::max({period_ + kBeta * late, period_ / 2, kShortestPeriod});
  known_.push_back(*last_);
  return true;
}

/// The mean of the later steps, stalls apart.
void ArrivalClock::measure_period() {
  constexpr std::size_t kLeastSteps = 3;
  std::vector<double> steps;
  double watched = 0;
  for (auto i = waiting_.size() - 1;
       i > 0 && (watched < watched_ / 2 || steps.size() < kLeastSteps); --i) {
    steps.push_back(waiting_[i] - waiting_[i - 1]);
    watched += std::min(steps.back(), kStall);
  }
  period_ = kUsualPeriod;
  if (steps.empty()) return;
  std::ranges::sort(steps);
  const double longest = std::max(kStall, 4 * steps[(steps.size() - 1) / 2]);
  steps.erase(std::ranges::upper_bound(steps, longest), steps.end());
  period_ = std::max(std::reduce(steps.begin(), steps.end()) / static_cast<double>(steps.size()),
                     kShortestPeriod);
}

/// Dates them back from the newest, a period each, but for one that came well before that.
void ArrivalClock::release() {
  for (auto i = waiting_.size() - 1; i > 0; --i) {
    const double due = waiting_[i] - period_;
    if (waiting_[i - 1] > due - kStall) waiting_[i - 1] = due;
  }
  const bool has_room = !last_ || waiting_.front() > *last_ + period_ / 2;
  const double squeezed = std::max(
      (waiting_.back() - last_.value_or(0)) / static_cast<double>(waiting_.size()), period_ / 2);
  for (const double time : waiting_)
    known_.push_back(*(last_ = has_room ? time : *last_ + squeezed));
  waiting_.clear();
  watched_ = 0;
}

}  // namespace flowtrack::media
