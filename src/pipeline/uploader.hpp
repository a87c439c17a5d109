#pragma once

#include "media/input.hpp"

namespace flowtrack {

/// Puts an input's pictures where a device's kernels can read them.
class Uploader {
 public:
  /// With `in_colour` the picture goes whole, and otherwise just what is tracked.
  Uploader(Device& device, bool in_colour) : device_{device}, in_colour_{in_colour} {}

  /// Swaps them for copies whose readers wait for the upload.
  void upload(media::InputFrame& frame);

 private:
  void upload(Picture& picture, bool in_colour);

  Device& device_;
  bool in_colour_;
  PicturePool pinned_{device_.host_memory};
  PicturePool resident_{device_.memory};
  std::unique_ptr<Stream> stream_ = device_.make_stream();
};

}  // namespace flowtrack
