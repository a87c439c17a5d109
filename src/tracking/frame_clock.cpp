#include "tracking/frame_clock.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/layout.hpp"

namespace flowtrack {

void FrameClock::check(const Frame& frame) const {
  check_frame(frame);
  if (backend_ == Backend::cpu && frame.on_gpu)
    fail<UsageError>("a frame on the GPU needs the CUDA backend");
  if (!std::isfinite(time_of(frame))) fail<UsageError>("the frame's time is not a number");
  if (!time_) return;
  if (frame.width != width_ || frame.height != height_) {
    fail<UsageError>("the frame is {}x{}, but the first was {}x{}", frame.width, frame.height,
                     width_, height_);
  }
  if (time_of(frame) <= *time_) {
    fail<UsageError>("the frame's time, {}, is not after the last one's, {}", time_of(frame),
                     *time_);
  }
}

FrameClock::Tick FrameClock::advance(const Frame& frame) {
  const Tick tick{time_of(frame), time_ ? time_of(frame) - *time_ : 1};
  width_ = frame.width;
  height_ = frame.height;
  time_ = tick.time;
  return tick;
}

}  // namespace flowtrack
