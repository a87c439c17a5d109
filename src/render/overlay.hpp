#pragma once

#include <span>

#include "device/picture.hpp"
#include "kernels/drawing/overlay.hpp"

namespace flowtrack {

/// A YUV canvas's planes as the kernels take them.
kernels::Yuv as_yuv(const Canvas& canvas);

/// Draws points and trails. It keeps the trails, so it must see every frame.
class Overlay {
 public:
  /// `expected_points` helps to choose their size and trails.
  Overlay(Device& device, int width, int height, int expected_points);

  /// Queues the drawing and its way back to the host, always on the same stream. The table, in
  /// device memory, may grow. `uploaded`, if not null, is a device copy of the background that may
  /// be drawn on.
  void draw(Stream& stream, const OverlayOptions& options, std::span<const kernels::Point> table,
            const Canvas& canvas, const Canvas* uploaded);

 private:
  void reserve_trails(Stream& stream, int rows, int kept);
  void ink(Stream& stream, const OverlayOptions& options, std::span<const kernels::Point> table);

  Device& device_;
  int width_;
  int height_;
  float fitting_radius_;
  int fitting_trail_;
  kernels::Trails trails_;
  Buffer<kernels::Vec2> history_;
  Buffer<int> lengths_;
  Buffer<unsigned> ink_;
  Buffer<kernels::Palette> palette_;
  Picture background_;
};

}  // namespace flowtrack
