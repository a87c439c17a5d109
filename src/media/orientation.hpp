#pragma once

#include "media/description.hpp"

namespace flowtrack::media {

/// How a stored picture is turned upright.
struct Orientation {
  std::string filters;  ///< empty, or each with a comma before it
  bool swaps_sides = false;
};

/// From the container's display matrix or, failing that, the frame's (EXIF, for one).
Orientation orientation_of(const Description& description, const AVFrame* frame);

}  // namespace flowtrack::media
