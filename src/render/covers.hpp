// What hides an object, or takes its place. Each queues its work on a canvas of the device.
#pragma once

#include <span>

#include "device/arena.hpp"
#include "device/corners.hpp"
#include "device/picture.hpp"

namespace flowtrack {

/// Leaves a few blurs of colour across an object, however large it is.
class Blur {
 public:
  explicit Blur(Device& device);

  /// A lost object's blur grows, as its place gets less sure, and ends once
  /// that says nothing any more.
  void hide(const Frame& canvas, std::span<const TrackedObject> visible,
            std::span<const LostObject> lost, Stream& stream) const;

 private:
  void blur(const Frame& canvas, const kernels::Quad& object, float margin, Stream& stream) const;

  kernels::Plane fine_;
  kernels::Plane coarse_;
  kernels::Plane smooth_;
  Arena memory_;
};

/// An image to put on quads.
class Pin {
 public:
  /// Of a YUV and a gray host picture, for canvases of that coding.
  Pin(Device& device, const Frame& picture, const Frame& opacity, ColourCoding coding);

  void put(const Frame& canvas, const Corners& corners, Stream& stream) const;

 private:
  std::array<kernels::Pyramid, 4> planes_;  ///< Y, Cb and Cr, each times the opacity, and that
  Arena memory_;
};

}  // namespace flowtrack
