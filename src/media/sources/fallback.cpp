#include "media/sources/fallback.hpp"

#include "core/log.hpp"

namespace flowtrack::media {
namespace {

class FallingBack final : public Source {
 public:
  FallingBack(Location location, SourceContext& context, std::unique_ptr<Source> nvdec,
              OpenNear open_near)
      : location_{std::move(location)},
        context_{context},
        source_{std::move(nvdec)},
        open_near_{std::move(open_near)} {
    info = source_->info;
  }

  Decoded next() override {
    if (!fell_back_) {
      try {
        Decoded decoded = source_->next();
        while (has_skipped_ && is_repeat(decoded)) decoded = source_->next();
        has_skipped_ = false;
        if (decoded.frame) last_pts_ = decoded.frame->pts;
        return decoded;
      } catch (const Error& error) {
        fall_back(error.what());
      }
    }
    Decoded decoded = source_->next();
    while (is_repeat(decoded)) decoded = source_->next();
    last_pts_.reset();
    return decoded;
  }

  bool skip_towards(std::int64_t pts) override {
    if (fell_back_) return source_->skip_towards(pts);
    if (!open_near_) return false;
    wanted_from_ = pts;
    has_skipped_ = true;
    source_.reset();
    try {
      source_ = open_near_(pts);
    } catch (const Error& error) {
      fall_back(error.what());
    }
    return true;
  }

  void read_audio_until(std::int64_t pts) override { source_->read_audio_until(pts); }

 private:
  [[nodiscard]] bool is_repeat(const Decoded& decoded) const {
    return decoded.frame && last_pts_ && decoded.frame->pts <= *last_pts_;
  }

  void fall_back(std::string_view reason) {
    fell_back_ = true;
    source_.reset();
    context_.audio.clear();  // it will be read again
    source_ = open_software(location_, context_);
    info.decoder = (last_pts_ ? info.decoder + ", and then " : "") + software_because(reason);
    if (!last_pts_) return;
    log().info("going on in {}", software_because(reason));
    source_->next();
    source_->skip_towards(std::max(*last_pts_, wanted_from_));
  }

  Location location_;
  SourceContext& context_;
  std::unique_ptr<Source> source_;
  OpenNear open_near_;
  std::int64_t wanted_from_ = INT64_MIN;
  std::optional<std::int64_t> last_pts_;  ///< of the last frame from NVDEC
  bool has_skipped_ = false;              ///< to a keyframe that may lie behind that
  bool fell_back_ = false;
};

}  // namespace

std::unique_ptr<Source> with_software_fallback(std::unique_ptr<Source> nvdec,
                                               const Location& location, SourceContext& context,
                                               OpenNear open_near) {
  return std::make_unique<FallingBack>(location, context, std::move(nvdec), std::move(open_near));
}

}  // namespace flowtrack::media
