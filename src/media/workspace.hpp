#pragma once

#include "device/picture.hpp"

namespace flowtrack::media {

/// What it takes to run kernels on an input's pictures, on the device that has them.
struct Workspace {
  explicit Workspace(Device& its_device) : device{its_device} {}

  Device& device;
  PicturePool pictures{device.memory};
  Buffer<std::uint8_t> scratch;
  std::unique_ptr<Stream> stream = device.make_stream();
};

}  // namespace flowtrack::media
