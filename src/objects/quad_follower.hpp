#pragma once

#include "objects/reference.hpp"

namespace flowtrack::objects {

/// Follows a flat surface. Every frame is fitted to the first picture, so nothing drifts.
class QuadFollower final : public Follower {
 public:
  QuadFollower(Device& device, Stream& stream, const Shot& shot, const k::Quad& corners);

  Estimate follow(const Shot& shot) override;

 private:
  void take_references(Device& device, const Shot& shot);
  Estimate search(const Shot& shot, const k::Quad& guess, int reach);
  k::Quad best_shift(const Shot& shot, const k::Quad& guess, int reach);
  float compare(Reference& reference, const Shot& shot, const k::Quad& corners);
  void blur(Reference& reference, const k::Quad& corners, float shutter) const;
  void learn_shutter(const Shot& shot, const k::Quad& corners);
  [[nodiscard]] k::Quad guess_from_afar(const Shot& shot) const;
  [[nodiscard]] int finest_level(const k::Quad& corners) const;
  [[nodiscard]] Estimate without_margin(Estimate estimate) const;

  Stream& stream_;
  float margin_ = 0;               ///< of its surroundings that are followed too, in its sides
  std::vector<Reference> levels_;  ///< each half the size of the one before
  k::Quad first_;
  k::Quad corners_;
  k::Quad velocity_{};
  int frames_ = 0;
  int frames_lost_ = 0;
  float shutter_ = 0.4F;  ///< the share of a frame's time for which it is open
  k::Plane around_;
  Arena memory_;
  Readback<k::Key> vote_;
};

}  // namespace flowtrack::objects
