#pragma once

#include <map>
#include <vector>

#include "media/ffmpeg.hpp"

namespace flowtrack::media {

struct AudioTrack {
  std::shared_ptr<AVCodecParameters> codec;
  AVRational time_base{};
  int disposition = 0;
  std::map<std::string, std::string> tags;
};

/// What an output video keeps of its input. A packet's `stream_index` counts in `audio`.
struct Description {
  AVRational time_base{1, 1};
  AVRational frame_rate{30, 1};
  AVRational sample_aspect{1, 1};
  AVColorSpace matrix = AVCOL_SPC_UNSPECIFIED;
  AVColorPrimaries primaries = AVCOL_PRI_UNSPECIFIED;
  AVColorTransferCharacteristic transfer = AVCOL_TRC_UNSPECIFIED;
  std::map<AVPacketSideDataType, std::vector<std::uint8_t>> side_data;  ///< orientation and HDR
  std::vector<AudioTrack> audio;
};

}  // namespace flowtrack::media
