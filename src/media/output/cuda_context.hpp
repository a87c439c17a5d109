#pragma once

#include "media/ffmpeg.hpp"

namespace flowtrack::media {

/// Has an NVENC encoder, not yet open, work in the tracker's CUDA context. One of its own would
/// take more GPU memory than all of tracking does. It needs only the driver.
void share_cuda_context(int gpu, AVCodecContext& encoder);

}  // namespace flowtrack::media
