#pragma once

#include "device/picture.hpp"
#include "device/readback.hpp"
#include "kernels/image/resample.hpp"

namespace flowtrack::objects {

namespace k = kernels;

/// A frame, where the device can read it.
struct Shot {
  const k::Pyramid& luma;
  const Frame& picture;  ///< `yuv420` or `nv12`, if a box is followed

  [[nodiscard]] const k::Plane& whole() const { return luma.level[0]; }
};

struct Estimate {
  k::Quad corners;  ///< if it is lost, where it would be by now
  float quality = 0;
  bool visible = false;
};

/// Follows one object from the shot that it is made with. When a call returns, it has done
/// with the shot.
class Follower {
 public:
  virtual ~Follower() = default;
  virtual Estimate follow(const Shot& shot) = 0;
};

/// Places that cover a picture evenly, however many attempts are made: Roberts' R2 sequence.
inline k::Vec2 place_to_search(int attempt, const k::Plane& picture) {
  const auto along = [&](double step, int side) {
    const double turns = 0.5 + step * attempt;
    return static_cast<float>((turns - std::floor(turns)) * side);
  };
  return {along(0.7548776662, picture.width), along(0.5698402910, picture.height)};
}

}  // namespace flowtrack::objects
