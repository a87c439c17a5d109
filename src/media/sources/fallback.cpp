#include "media/sources/fallback.hpp"

#include "core/log.hpp"

namespace flowtrack::media {
namespace {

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

std::unique_ptr<Source> with_software_fallback(std::unique_ptr<Source> nvdec,
                                               const Location& location, SourceContext& context) {
  return std::make_unique<FallingBack>(location, context, std::move(nvdec));
}

}  // namespace flowtrack::media
