#pragma once

#include "media/description.hpp"
#include "media/muxer.hpp"
#include "media/video_writer.hpp"

namespace flowtrack::media {

/// Opens the best encoder that works for pictures of this even size, in limited range.
Owned<AVCodecContext> open_video_encoder(const Muxer& muxer, const Description& input, int width,
                                         int height, const EncoderOptions& options);

}  // namespace flowtrack::media
