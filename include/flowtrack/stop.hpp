#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

namespace flowtrack {

/// A request to stop, which any thread or a signal handler may make. Whatever waits for the outside
/// world looks at it at least every kPollInterval.
class Stop {
 public:
  static constexpr std::chrono::milliseconds kPollInterval{20};

  /// A request to `parent` counts as one to this.
  constexpr explicit Stop(const Stop* parent = nullptr) : parent_{parent} {}

  void request() { requested_ = true; }

  [[nodiscard]] bool requested() const {
    for (const Stop* stop = this; stop != nullptr; stop = stop->parent_) {
      if (stop->requested_) return true;
    }
    return false;
  }

  /// Returns false if it was stopped first.
  bool sleep_until(std::chrono::steady_clock::time_point time) const {
    using Clock = std::chrono::steady_clock;
    while (!requested() && Clock::now() < time) {
      std::this_thread::sleep_until(std::min(time, Clock::now() + kPollInterval));
    }
    return !requested();
  }

 private:
  const Stop* parent_;
  std::atomic<bool> requested_ = false;
};

}  // namespace flowtrack
