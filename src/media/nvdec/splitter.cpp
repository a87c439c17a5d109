#include "media/nvdec/splitter.hpp"

extern "C" {
#include <libavcodec/bsf.h>
}

namespace flowtrack::media {
namespace {

/// What a packet holds up to its first slice.
struct Opening {
  bool sequence_parameters = false;
  bool picture_parameters = false;
  bool refresh = false;  ///< an IDR slice, which no later picture refers past. Open GOPs lack it
};

Opening read_opening(const AVPacket& packet, bool hevc) {
  constexpr std::string_view kStartCode{"\0\0\1", 3};
  const std::string_view data{reinterpret_cast<const char*>(packet.data),
                              static_cast<std::size_t>(packet.size)};
  Opening opening;
  for (auto at = data.find(kStartCode); at != std::string_view::npos && at + 3 < data.size();
       at = data.find(kStartCode, at + 3)) {
    const int header = packet.data[at + 3];
    const int type = hevc ? header >> 1 & 63 : header & 31;
    opening.sequence_parameters |= type == (hevc ? 33 : 7);
    opening.picture_parameters |= type == (hevc ? 34 : 8);
    opening.refresh = hevc ? type == 19 || type == 20 : type == 5;
    if (type <= (hevc ? 31 : 5)) break;
  }
  return opening;
}

}  // namespace

Splitter::Splitter(const AVStream& stream) : codec_{stream.codecpar->codec_id} {
  constexpr std::string_view kFailure = "cannot prepare the stream for NVDEC";
  const char* name = codec_ == AV_CODEC_ID_H264   ? "h264_mp4toannexb"
                     : codec_ == AV_CODEC_ID_HEVC ? "hevc_mp4toannexb"
                                                  : "null";
  AVBSFContext* filter = nullptr;
  check(av_bsf_list_parse_str(name, &filter), kFailure);
  start_codes_.reset(filter);
  check(avcodec_parameters_copy(filter->par_in, stream.codecpar), kFailure);
  filter->time_base_in = stream.time_base;
  check(av_bsf_init(filter), kFailure);
}

bool Splitter::rewrite(AVPacket& packet) {
  return packet.size > 0 && av_bsf_send_packet(start_codes_.get(), &packet) >= 0 &&
         av_bsf_receive_packet(start_codes_.get(), &packet) >= 0;
}

bool Splitter::starts_afresh(const AVPacket& packet) {
  const bool key = (packet.flags & (AV_PKT_FLAG_KEY | AV_PKT_FLAG_CORRUPT)) == AV_PKT_FLAG_KEY;
  if (codec_ != AV_CODEC_ID_H264 && codec_ != AV_CODEC_ID_HEVC)
    return key && codec_ == AV_CODEC_ID_VP9;
  const Opening opening = read_opening(packet, codec_ == AV_CODEC_ID_HEVC);
  has_loose_parameters_ |= opening.picture_parameters && !opening.sequence_parameters;
  return key && opening.refresh && opening.sequence_parameters && opening.picture_parameters &&
         !has_loose_parameters_;
}

}  // namespace flowtrack::media
