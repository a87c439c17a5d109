#pragma once

#include "media/description.hpp"

namespace flowtrack::media {

/// How a stored picture is turned upright.
struct Orientation {
  std::string filters;  ///< for an angle that is not a right one; each has a comma before it
  bool swaps_sides = false;
  bool mirrors_x = false;  ///< after the swap, as is `mirrors_y`
  bool mirrors_y = false;
};

/// From the container's display matrix or, failing that, the frame's (EXIF, for one).
Orientation orientation_of(const Description& description, const AVFrame* frame);

}  // namespace flowtrack::media
