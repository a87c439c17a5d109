#pragma once

#include <map>

#include "tracking/frame_ring.hpp"

namespace flowtrack {

/// A device, and the pyramids of one sequence of frames on it. Engines that need the same pyramids
/// share them, so they must all be given each frame before any is given the next.
class DeviceContext {
 public:
  explicit DeviceContext(Device& its_device) : device{its_device} {}

  FrameRing& pyramids(int width, int height, int levels, double blur, Channel channel) {
    FrameRing& ring =
        rings_.try_emplace({width, height, blur, channel}, device, width, height, blur)
            .first->second;
    ring.require(levels);
    return ring;
  }

  Device& device;

 private:
  std::map<std::tuple<int, int, double, Channel>, FrameRing> rings_;
};

}  // namespace flowtrack
