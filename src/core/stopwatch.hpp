#pragma once

#include <chrono>

namespace flowtrack {

using Clock = std::chrono::steady_clock;

inline double seconds_between(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double>{end - start}.count();
}

inline double seconds_since(Clock::time_point start) {
  return seconds_between(start, Clock::now());
}

inline Clock::duration as_duration(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>{seconds});
}

/// Adds the time that it lives to a total.
class Stopwatch {
 public:
  explicit Stopwatch(double& total_seconds) : total_{total_seconds} {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += seconds_since(start_); }

 private:
  double& total_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace flowtrack
