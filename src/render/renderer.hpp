#pragma once

#include <span>
#include "device/picture.hpp"
#include "render/trail_history.hpp"

namespace flowtrack {

/// Pixels a frame that get the colour of the greatest speed.
float full_speed_for(const Frame& picture);

/// What is drawn besides points and their trails.
struct Extras {
  /// Queues work on the picture, on the device, before anything is drawn.
  std::function<void(const Frame& canvas, Stream& stream)> cover{};
  std::span<const kernels::Stroke> strokes{};  ///< they must last until the drawing is done
  bool traces_added_points = false;            ///< so those need no other trails
};

/// Draws results over pictures of one size, on a device. It needs nothing of whatever made them.
class Renderer {
 public:
  /// Points are sized for a crowd of `detected_points` and the added ones of the first frame.
  Renderer(Device& device, int detected_points);

  /// Queues the work that makes `target`, a host picture, `background` with the points and their
  /// trails. The trails go back through the frames that were drawn before.
  void draw(const Frame& target, const Frame& background, const TrackedFrame& tracked,
            const OverlayOptions& options, const Extras& extras = {});
  /// Blocks until the last drawing is done.
  void finish() { stream_->finish(); }

 private:
  void start(const Frame& shape, const TrackedFrame& first);

  Device& device_;
  int crowd_;
  TrailHistory trails_{device_};
  Buffer<unsigned> ink_;
  Buffer<kernels::Palette> palette_;
  Buffer<kernels::Stroke> strokes_;
  Picture resident_;
  std::unique_ptr<Stream> stream_ = device_.make_stream();
};

}  // namespace flowtrack
