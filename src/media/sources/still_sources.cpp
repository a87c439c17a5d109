// Sources that have no clock of their own: images and TIFF stacks, and the demo.

#include <utility>

#include "core/log.hpp"
#include "demo/scene.hpp"
#include "media/sources/source.hpp"
#include "media/tiff/tiff_frames.hpp"

namespace flowtrack::media {
namespace {

/// Frames numbered from 0, whose number is their timestamp.
class NumberedSource : public Source {
 public:
  NumberedSource(std::int64_t count, SourceContext& context) : context_{context}, count_{count} {
    info.description.frame_rate = frame_rate_from(context.options.fps);
    info.description.time_base = av_inv_q(info.description.frame_rate);
    info.seconds = static_cast<double>(count) * av_q2d(info.description.time_base);
  }

  Decoded next() final {
    while (next_ < count_ && !context_.stop.requested()) {
      if (FramePtr frame = make(next_++)) {
        frame->pts = next_ - 1;
        return {.frame = std::move(frame), .origin = Origin{next_ - 1, file_of(next_ - 1)}};
      }
    }
    return {};
  }

  bool skip_towards(std::int64_t pts) final {
    return std::exchange(next_, std::max(next_, pts - 1)) < pts - 1;
  }

 protected:
  [[nodiscard]] SourceContext& context() const { return context_; }

 private:
  /// Null to leave it out.
  virtual FramePtr make(std::int64_t number) = 0;
  [[nodiscard]] virtual std::filesystem::path file_of(std::int64_t /*number*/) const { return {}; }

  SourceContext& context_;
  std::int64_t count_;
  std::int64_t next_ = 0;
};

/// A file's place in a series.
struct Part {
  std::filesystem::path file;
  std::int64_t first_frame = 0;
  bool is_tiff = false;
  std::string damage;
};

struct Series {
  std::vector<Part> parts;
  std::int64_t frames = 0;
  StackLayout layout;  ///< of its first TIFF
};

Series survey(const Location& location, const SourceContext& context) {
  Series series;
  for (const std::filesystem::path& file : frames_of(location, context.options.mask)) {
    if (context.stop.requested()) break;
    const bool may_be_tiff = location.kind == Location::Kind::file || has_tiff_name(file);
    Part& part =
        series.parts.emplace_back(Part{file, series.frames++, may_be_tiff && is_tiff(file)});
    if (!part.is_tiff) continue;
    try {
      const TiffStack stack{file};
      series.frames += stack.frames() - 1;
      part.damage = stack.damage();
      if (part.first_frame == 0) series.layout = stack.layout();
    } catch (const Error&) {
      // Among others it is one frame, which is noted as damaged when its turn comes.
      if (location.files.size() == 1) throw;
    }
  }
  return series;
}

class Images final : public NumberedSource {
 public:
  Images(Series series, SourceContext& context)
      : NumberedSource{series.frames, context}, series_{std::move(series)} {
    info.description.sample_aspect = {0, 1};
    info.fps = series_.layout.fps;
  }

 private:
  FramePtr make(std::int64_t number) override {
    try {
      const Part& part = part_of(number);
      if (!part.is_tiff) return decode(part.file.string());
      const bool is_its_last = number + 1 == series_.frames || &part_of(number + 1) != &part;
      if (is_its_last && !part.damage.empty()) context().damage.note(part.damage);
      const cv::Mat picture = read_tiff(number);
      if (picture.depth() != CV_32F) return to_frame(picture);
      return to_frame(context().options.is_mask ? cv::Mat{picture > 0}
                                                : float_scale().apply(picture));
    } catch (const Error& error) {
      context().damage.note(error.what());
      return nullptr;
    }
  }

  [[nodiscard]] std::filesystem::path file_of(std::int64_t number) const override {
    return part_of(number).file;
  }

  [[nodiscard]] const Part& part_of(std::int64_t number) const {
    return std::ranges::upper_bound(series_.parts, number, {}, &Part::first_frame)[-1];
  }

  FramePtr decode(const std::string& file) {
    const InputOptions options{.threads = 1};
    SourceContext own_context{options, context().stop};
    Decoded image = open_software({Location::Kind::file, file, file}, own_context)->next();
    if (own_context.damage.count() > 0 || (!image.frame && !context().stop.requested())) {
      context().damage.note(fmt::format(
          "{}: {}", file,
          own_context.damage.count() > 0 ? own_context.damage.first_sign() : "no picture"));
    }
    return std::move(image.frame);
  }

  cv::Mat read_tiff(std::int64_t number) {
    const Part& part = part_of(number);
    if (!stack_ || open_part_ != &part) stack_.emplace(part.file);
    open_part_ = &part;
    return stack_->read(number - part.first_frame);
  }

  /// From frames all over the series, so that it is the same wherever reading starts.
  const FloatScale& float_scale() {
    constexpr std::int64_t kMostSamples = 16;
    if (float_scale_) return *float_scale_;
    FloatScale& scale = float_scale_.emplace();
    const std::int64_t samples = std::min(series_.frames, kMostSamples);
    for (std::int64_t i = 0; i < samples; ++i) {
      try {
        const cv::Mat picture =
            read_tiff(i * (series_.frames - 1) / std::max<std::int64_t>(samples - 1, 1));
        if (picture.depth() == CV_32F) scale.include(picture);
      } catch (const Error& error) {
        log().debug("{}", error.what());  // it is damage only if that frame is wanted
      }
    }
    return scale;
  }

  Series series_;
  std::optional<TiffStack> stack_;
  const Part* open_part_ = nullptr;
  std::optional<FloatScale> float_scale_;
};

class Demo final : public NumberedSource {
 public:
  Demo(Size size, SourceContext& context)
      : NumberedSource{DemoScene::kFrames, context}, scene_{size.width, size.height} {
    info.decoder = "none: the scene is rendered";
  }

 private:
  FramePtr make(std::int64_t number) override {
    const Frame scene = scene_.render(static_cast<int>(number));
    FramePtr frame = copy_to_frame(scene, scene.width, scene.height);
    frame->colorspace = AVCOL_SPC_SMPTE170M;
    return frame;
  }

  DemoScene scene_;
};

}  // namespace

std::unique_ptr<Source> open_images(const Location& location, SourceContext& context) {
  Series series = survey(location, context);
  if (series.layout.pages_per_frame > 1) {
    log().warn("{} has {} channels or depths a moment; each frame is the brightest of them",
               location.name, series.layout.pages_per_frame);
  }
  return std::make_unique<Images>(std::move(series), context);
}

std::unique_ptr<Source> open_demo(SourceContext& context) {
  return std::make_unique<Demo>(context.options.size.value_or(DemoScene::kUsualSize), context);
}

}  // namespace flowtrack::media
