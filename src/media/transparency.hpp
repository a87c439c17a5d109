#pragma once

#include "media/handles.hpp"

namespace flowtrack::media {

/// The frame with its wholly transparent pixels black, whatever colour they hide.
FramePtr blacken_transparent(FramePtr frame);

}  // namespace flowtrack::media
