#pragma once

#include <vector>

#include "device/arena.hpp"
#include "kernels/objects/surface.hpp"
#include "objects/follower.hpp"

namespace flowtrack::objects {

/// A surface's first picture, rectified, and how a later one differs from it.
class Reference {
 public:
  /// It is about `size` pixels large, with a patch at every `pitch`.
  Reference(Device& device, Stream& stream, const Shot& shot, const k::Quad& corners, k::Vec2 size,
            int pitch);

  /// Queues the blur of a surface that moves between these in a frame, for later comparisons.
  void blur(const k::Quad& from, const k::Quad& to, float shutter);
  /// Queues a comparison with what `shot` shows there. The calls below are about the last one, once
  /// the stream has finished it.
  void compare(const Shot& shot, const k::Quad& corners);

  /// 0 to 1: the share of the surface's texture that is there.
  [[nodiscard]] float agreement() const;
  /// The corners after one step of Gauss-Newton. Unless it `tilts`, it only shifts and stretches.
  [[nodiscard]] k::Quad improved(bool tilts = true) const;

  /// The share of its patches that have texture.
  [[nodiscard]] float textured_share() const;
  /// Each patch counts by `weight` of its middle, in the unit square.
  void weigh(const std::function<float(k::Vec2)>& weight);

  [[nodiscard]] int patches() const { return grid_.size(); }
  [[nodiscard]] const k::Plane& picture() const { return blurred_; }

 private:
  [[nodiscard]] k::Homography from_pixels(const k::Quad& corners) const;
  [[nodiscard]] std::vector<float> seen_at(const k::Quad& corners, const k::Plane& whole) const;

  Stream& stream_;
  k::Plane first_;
  k::Plane blurred_;
  k::Plane now_;
  k::PatchGrid grid_;
  Arena memory_;
  Readback<k::PatchMatch> matches_;
  std::vector<float> weights_;
  k::Quad compared_;
  std::vector<float> seen_;  ///< by patch: 1 if it was inside the picture
};

}  // namespace flowtrack::objects
