// Choosing between NVDEC and software, and going from the one to the other in mid-file.

#include "core/log.hpp"
#include "media/nvdec/nvdec_source.hpp"
#include "media/orientation.hpp"
#include "media/sources/software_source.hpp"

namespace flowtrack::media {
namespace {

std::string software_because(std::string_view reason) {
  return fmt::format("software, because {}", reason);
}

/// Throws, saying why, where NVDEC would gain nothing or could not be undone.
void require_nvdec_to_suit(const Demuxer& demuxer, const InputOptions& options) {
  constexpr int kLeastPixels = 1280 * 720;
  constexpr double kLongSkip = 30;
  constexpr double kLeastSeconds = 2;  // software is done with less before a session has opened
  const AVCodecParameters& codec = *demuxer.container().video().codecpar;
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(codec.format));
  if (demuxer.container().location().kind != Location::Kind::file) fail("the input is not a file");
  if (codec.width * codec.height < kLeastPixels) fail("the picture is small");
  if (demuxer.describe().seconds.value_or(INFINITY) < kLeastSeconds) fail("the video is short");
  if (options.start > kLongSkip) fail("it can seek to the start");
  if (!orientation_of(demuxer.describe().description, nullptr).filters.empty())
    fail("the frames must be turned on the host");
  if (layout != nullptr && layout->comp[0].depth > 8) fail("deep frames are narrowed on the host");
  if (codec.field_order != AV_FIELD_PROGRESSIVE && codec.field_order != AV_FIELD_UNKNOWN)
    fail("the frames are deinterlaced on the host");
}

/// NVDEC until it meets damage or anything else that software might decode differently.
class FallingBack final : public Source {
 public:
  FallingBack(Location location, SourceContext& context, std::unique_ptr<Source> nvdec)
      : location_{std::move(location)}, context_{context}, source_{std::move(nvdec)} {
    info = source_->info;
  }

  Decoded next() override {
    if (!fell_back_) {
      try {
        Decoded decoded = source_->next();
        if (decoded.frame) last_pts_ = decoded.frame->pts;
        return decoded;
      } catch (const Error& error) {
        fall_back(error.what());
      }
    }
    Decoded decoded = source_->next();
    while (decoded.frame && last_pts_ && decoded.frame->pts <= *last_pts_)
      decoded = source_->next();
    last_pts_.reset();
    return decoded;
  }

  void read_audio_until(std::int64_t pts) override { source_->read_audio_until(pts); }

 private:
  void fall_back(std::string_view reason) {
    fell_back_ = true;
    source_.reset();
    context_.audio.clear();  // it will be read again
    source_ = open_software(location_, context_);
    info.decoder = (last_pts_ ? info.decoder + ", and then " : "") + software_because(reason);
    if (!last_pts_) return;
    log().info("going on in {}", software_because(reason));
    source_->next();
    source_->skip_towards(*last_pts_);
  }

  Location location_;
  SourceContext& context_;
  std::unique_ptr<Source> source_;
  std::optional<std::int64_t> last_pts_;  ///< of the last frame from NVDEC
  bool fell_back_ = false;
};

}  // namespace

std::unique_ptr<Source> open_container(const Location& location, SourceContext& context) {
  const InputOptions& options = context.options;
  if (options.decoder == DecoderChoice::software) return open_software(location, context);
  const bool automatic = options.decoder == DecoderChoice::automatic;
  auto demuxer = std::make_unique<Demuxer>(location, context);
  int engines = 0;
  try {
    if (!options.gpu) fail("the tracker is not on a GPU");
    engines = nvdec_engines(*options.gpu, *demuxer->container().video().codecpar);
    if (automatic) require_nvdec_to_suit(*demuxer, options);
  } catch (const Error& error) {
    if (!automatic) fail("NVDEC cannot decode {}: {}", location.name, error.what());
    auto software = std::make_unique<SoftwareSource>(std::move(demuxer), context);
    software->info.decoder = software_because(error.what());
    return software;
  }
  auto nvdec = std::make_unique<NvdecSource>(std::move(demuxer), context, engines, automatic);
  if (!automatic) return nvdec;
  return std::make_unique<FallingBack>(location, context, std::move(nvdec));
}

}  // namespace flowtrack::media
