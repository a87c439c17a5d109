#pragma once

#include "media/description.hpp"
#include "media/output/muxer.hpp"
#include "media/output/video_writer.hpp"

namespace flowtrack::media {

/// Opens the best encoder that works for pictures of this even size, in limited range.
Owned<AVCodecContext> open_video_encoder(const Muxer& muxer, const Description& input, int width,
                                         int height, const EncoderOptions& options);

/// Of the encoders that --codec chooses among, those that run here.
std::vector<std::string> working_encoders();

}  // namespace flowtrack::media
