#pragma once

#include "objects/reference.hpp"
#include "objects/silhouette.hpp"

namespace flowtrack::objects {

/// Follows a thing of any shape. The flow moves its box, and its silhouette shapes it. While it
/// still looks as it first did, that picture places the box instead, to a fraction of a pixel.
class BoxFollower final : public Follower {
 public:
  BoxFollower(Device& device, Stream& stream, const Shot& shot, const k::Quad& corners);

  Estimate follow(const Shot& shot) override;

 private:
  Estimate go_on(const Shot& shot);
  Estimate search(const Shot& shot);
  /// Whether its look is clearly near its course, but not in `box`.
  bool is_elsewhere(const Shot& shot, const k::Box& box);
  [[nodiscard]] k::Box pulled_to(const k::Box& bounds, const k::Box& box,
                                 const k::Plane& picture) const;
  float anchor(const Shot& shot, k::Box& box);

  Stream& stream_;
  k::Box box_;
  Silhouette silhouette_;
  Reference first_;
  k::Vec2 first_size_ = box_.size;
  k::Vec2 usual_size_ = box_.size;  ///< what the flow has added up, and the mask slowly corrected
  float usual_fill_ = 0;            ///< the share of that which the mask takes
  k::Vec2 step_;                    ///< a frame
  k::Vec2 ground_step_;

  bool was_rigid_ = true;
  int frames_lost_ = 0;
};

}  // namespace flowtrack::objects
