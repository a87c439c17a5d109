#include "tracking/frame_clock.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/layout.hpp"

namespace flowtrack {
namespace {

void check_canvas(const Canvas& canvas, const Frame& frame) {
  Frame target = canvas.background;
  if (target.format != PixelFormat::yuv420 && target.format != PixelFormat::nv12) {
    fail<UsageError>("the canvas must be yuv420 or nv12");
  }
  if (target.width != frame.width || target.height != frame.height) {
    fail<UsageError>("the canvas is {}x{}, but the frame is {}x{}", target.width, target.height,
                     frame.width, frame.height);
  }
  check_frame(target, 3, "the background");
  target.planes = {canvas.planes[0], canvas.planes[1], canvas.planes[2]};
  target.strides = canvas.strides;
  check_frame(target, 3, "the canvas");
}

}  // namespace

void FrameClock::check(const Frame& frame, const Canvas* canvas) const {
  check_frame(frame);
  if (canvas != nullptr) check_canvas(*canvas, frame);
  if (backend_ == Backend::cpu &&
      (frame.on_gpu || (canvas != nullptr && canvas->background.on_gpu)))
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
