#pragma once

#include "media/handles.hpp"

namespace flowtrack::media {

/// A mask's image in 8 bits without alpha, black just where it was black or transparent.
FramePtr flatten_mask(FramePtr frame);

/// Its alpha as 8-bit gray, which is white if it has none.
FramePtr opacity_of(FramePtr frame);

}  // namespace flowtrack::media
