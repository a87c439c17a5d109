#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace flowtrack {

/// Percentiles of any number of durations in fixed memory, to half a percent.
class Histogram {
 public:
  void add(double seconds) {
    const double bin = std::log(std::max(seconds, kShortest) / kShortest) / kLogStep;
    ++bins_[std::min(static_cast<std::size_t>(bin), bins_.size() - 1)];
    ++count_;
  }

  /// `share` is from 0 to 1. Zero if nothing was added.
  [[nodiscard]] double percentile(double share) const {
    std::int64_t seen = 0;
    for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
      seen += bins_[bin];
      if (seen > 0 && static_cast<double>(seen) >= share * static_cast<double>(count_)) {
        return kShortest * std::exp((static_cast<double>(bin) + 0.5) * kLogStep);
      }
    }
    return 0;
  }

 private:
  static constexpr double kShortest = 1e-6;
  static constexpr double kLogStep = 0.01;

  std::array<std::int64_t, 2048> bins_{};
  std::int64_t count_ = 0;
};

}  // namespace flowtrack
