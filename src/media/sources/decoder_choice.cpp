// Choosing between NVDEC and software.

#include "core/log.hpp"
#include "core/thread_pool.hpp"
#include "media/nvdec/nvdec_source.hpp"
#include "media/orientation.hpp"
#include "media/sources/fallback.hpp"
#include "media/sources/software_source.hpp"

namespace flowtrack::media {
namespace {

/// NVDEC reports damage only in the others.
bool hides_damage(AVCodecID codec) { return codec == AV_CODEC_ID_VP9 || codec == AV_CODEC_ID_AV1; }

/// Throws, saying why, where NVDEC would gain nothing or could not be undone.
void require_nvdec_to_suit(const Demuxer& demuxer, const InputOptions& options) {
  constexpr int kLeastPixels = 640 * 480;
  constexpr double kMegapixelsACore = 60;  // that it decodes while NVDEC would open and close
  const AVCodecParameters& codec = *demuxer.container().video().codecpar;
  if (demuxer.container().location().kind != Location::Kind::file) fail("the input is not a file");
  if (hides_damage(codec.codec_id))
    fail("NVDEC would not notice damage in {}", avcodec_get_name(codec.codec_id));
  if (codec.width * codec.height < kLeastPixels) fail("the picture is small");
  if (megapixels_to_decode(demuxer, options) < kMegapixelsACore * workers_for(options.threads, 1))
    fail("the video is short");
  if (!orientation_of(demuxer.describe().description, nullptr).filters.empty())
    fail("the frames must be turned by an odd angle");
  // If software took over, it would not have the colours of the frame before in its own layout.
  if (codec.field_order > AV_FIELD_PROGRESSIVE &&
      (options.wants_colour || codec.codec_id != AV_CODEC_ID_H264))
    fail("the frames are deinterlaced on the host");
}

}  // namespace

std::unique_ptr<Source> open_container(const Location& location, SourceContext& context) {
  const InputOptions& options = context.options;
  if (options.decoder == Decoder::software) return open_software(location, context);
  const bool automatic = options.decoder == Decoder::automatic;
  auto demuxer = std::make_unique<Demuxer>(location, context);
  int engines = 0;
  try {
    if (options.gpu() == nullptr) fail("the tracker is not on a GPU");
    engines = nvdec_engines(options.gpu()->index, *demuxer->container().video().codecpar);
    if (automatic) require_nvdec_to_suit(*demuxer, options);
  } catch (const Error& error) {
    if (!automatic) fail("NVDEC cannot decode {}: {}", location.name, error.what());
    auto software = std::make_unique<SoftwareSource>(std::move(demuxer), context);
    software->info.decoder = software_because(error.what());
    return software;
  }
  if (const AVCodecID codec = demuxer->container().video().codecpar->codec_id;
      hides_damage(codec)) {
    log().warn("{}: NVDEC does not notice damage in {}, which --decoder software would",
               location.name, avcodec_get_name(codec));
  }
  constexpr double kFar = 30;  // seconds; fewer are decoded before new sessions have opened
  const bool seeks = options.start > kFar && demuxer->can_seek();
  auto nvdec = std::make_unique<NvdecSource>(std::move(demuxer), context, engines, automatic);
  if (!automatic) return nvdec;
  const OpenNear open_near = [location, &context, engines](std::int64_t pts) {
    auto later = std::make_unique<Demuxer>(location, context);
    later->read();  // a seek goes only on from a packet
    if (!later->seek_before(pts)) fail("the seek to the start failed");
    return std::make_unique<NvdecSource>(std::move(later), context, engines, true);
  };
  return with_software_fallback(std::move(nvdec), location, context, seeks ? open_near : nullptr);
}

}  // namespace flowtrack::media
