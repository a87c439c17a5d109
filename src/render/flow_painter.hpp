#pragma once

#include <span>

#include "device/picture.hpp"
#include "flowtrack/run_options.hpp"
#include "kernels/drawing/flow_view.hpp"

namespace flowtrack {

/// The speed that gets full colour. It keeps to round numbers, rises when the motion outgrows it,
/// and falls only after the motion has stayed well below it.
class FlowScale {
 public:
  /// In pixels a frame, from vectors all over the picture.
  float update(std::span<const Vec2> samples);

 private:
  float scale_ = 1;
  int frames_below_ = 0;
};

Frame shape_of_view(const Frame& picture, FlowView view);

/// Draws dense flow on a device.
class FlowPainter {
 public:
  /// For the flow of pictures like `shape`.
  FlowPainter(Device& device, const Frame& shape, const FlowViewOptions& options);

  /// Blocks until `target` shows `flow`, which is in the device's memory, or null for none.
  /// `picture` is the later of its two frames.
  void paint(Picture& target, const kernels::Vec2* flow, const Frame& picture);

 private:
  using Vectors = kernels::Field<const kernels::Vec2>;

  float scale_for(Vectors flow);
  void paint_colours(Vectors flow, float scale, const Frame& canvas);
  void paint_arrows(Vectors flow, const Frame& picture, const Frame& canvas);

  Device& device_;
  FlowViewOptions options_;
  FlowScale scale_;
  Buffer<unsigned> wheel_;
  Buffer<unsigned> ink_;
  Buffer<Vec2> samples_;
  Picture resident_;
  std::unique_ptr<Stream> stream_ = device_.make_stream();
};

}  // namespace flowtrack
