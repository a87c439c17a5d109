// Between the public corners and the kernels' own.
#pragma once

#include <bit>

#include "flowtrack/objects.hpp"
#include "kernels/image/resample.hpp"

namespace flowtrack {

inline kernels::Quad as_quad(const Corners& corners) {
  return std::bit_cast<kernels::Quad>(corners);
}

inline TrackedObject object_at(std::int64_t id, const kernels::Quad& corners, float quality) {
  return {
      id, std::bit_cast<Vec2>(centre_of(corners)), {}, std::bit_cast<Corners>(corners), quality};
}

/// An object where it should be by now.
struct LostObject : TrackedObject {
  int frames_lost = 0;  ///< this one included
};

}  // namespace flowtrack
