#include "media/codecs.hpp"

#include <fmt/ranges.h>

#include <set>

#include "media/nvdec/decoder.hpp"

namespace flowtrack::media {

namespace {

int engines_for(int gpu, AVCodecID codec) {
  return nvdec_engines(
      gpu, {.codec_id = codec, .format = AV_PIX_FMT_YUV420P, .width = 1920, .height = 1080});
}

}  // namespace

int count_nvdec_engines(int gpu) {
  try {
    return engines_for(gpu, AV_CODEC_ID_H264);
  } catch (const Error&) {
    return 0;
  }
}

std::string describe_software_decoders() {
  std::set<AVCodecID> codecs;
  void* place = nullptr;
  while (const AVCodec* codec = av_codec_iterate(&place)) {
    if (av_codec_is_decoder(codec) != 0 && codec->type == AVMEDIA_TYPE_VIDEO)
      codecs.insert(codec->id);
  }
  std::vector<std::string> common;
  for (const AVCodecID id : {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9, AV_CODEC_ID_AV1,
                             AV_CODEC_ID_PRORES, AV_CODEC_ID_MJPEG}) {
    if (codecs.erase(id) > 0) common.emplace_back(avcodec_get_name(id));
  }
  return fmt::format("{} and {} more (FFmpeg {})", fmt::join(common, ", "), codecs.size(),
                     av_version_info());
}

std::string describe_nvdec(int gpu) {
  std::vector<std::string> codecs;
  std::string refusal;
  int engines = 0;
  for (const AVCodecID id :
       {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9, AV_CODEC_ID_AV1}) {
    try {
      engines = engines_for(gpu, id);
      codecs.emplace_back(avcodec_get_name(id));
    } catch (const Error& error) {
      refusal = error.what();
    }
  }
  return codecs.empty() ? "none: " + refusal
                        : fmt::format("{} ({} engine{})", fmt::join(codecs, ", "), engines,
                                      engines == 1 ? "" : "s");
}

}  // namespace flowtrack::media
