#pragma once

#include <vector>

#include "flowtrack/flow.hpp"
#include "flowtrack/run_options.hpp"

namespace flowtrack {

/// The speed that gets full colour. It keeps to round numbers, rises when the motion outgrows it,
/// and falls only after the motion has stayed well below it.
class FlowScale {
 public:
  /// In pixels a frame.
  float update(const FlowField& flow);

 private:
  float scale_ = 1;
  int frames_below_ = 0;
};

Frame shape_of_view(const Frame& picture, FlowView view);

/// Draws dense flow on the host.
class FlowPainter {
 public:
  /// For flow of pictures like `shape`. With a `full_scale` of 0, it follows the motion.
  FlowPainter(const Frame& shape, FlowView view, double full_scale);

  /// Of the `yuv420` canvas that `paint` needs.
  [[nodiscard]] const Frame& shape() const { return shape_; }

  /// `picture` is the later of the two frames. Empty flow is drawn as none.
  void paint(const FlowField& flow, const Frame& picture, const Frame& canvas);

 private:
  [[nodiscard]] unsigned colour_of(Vec2 vector, float scale) const;
  void paint_colours(const FlowField& flow, float scale, const Frame& canvas) const;
  void paint_legend(float scale, const Frame& canvas) const;
  void paint_arrows(const FlowField& flow, const Frame& canvas) const;
  void put(const Frame& canvas, int x, int y, Vec2 vector, float scale) const;

  Frame shape_;
  FlowView view_;
  float full_scale_;
  FlowScale scale_;
  std::vector<unsigned> wheel_;  ///< a square table over the vectors up to full scale
};

}  // namespace flowtrack
