#pragma once

#include "media/ffmpeg.hpp"

namespace flowtrack::media {

/// FFmpeg passes over a playlist's segment that is missing, empty or cut off. This has such a one
/// noted in the Damage that `format.opaque` points to. For a context that is not yet open.
void watch_segments(AVFormatContext& format, Dictionary& settings);

}  // namespace flowtrack::media
