#pragma once

#include "flowtrack/frame.hpp"
#include "flowtrack/options.hpp"

namespace flowtrack {

/// Sees that a sequence of frames can be read, keeps one size and moves forward in time.
class FrameClock {
 public:
  struct Tick {
    double time = 0;
    double interval = 1;  ///< since the frame before
  };

  explicit FrameClock(Backend backend) : backend_{backend} {}

  /// Throws UsageError if `frame` cannot come next.
  void check(const Frame& frame) const;

  Tick advance(const Frame& frame);

 private:
  [[nodiscard]] double time_of(const Frame& frame) const {
    return frame.time.value_or(time_ ? *time_ + 1 : 0);
  }

  Backend backend_;
  int width_ = 0;
  int height_ = 0;
  std::optional<double> time_;
};

}  // namespace flowtrack
