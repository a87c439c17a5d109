// Sources that have no clock of their own: a list of images, and the demo.

#include "demo/scene.hpp"
#include "media/sources/source.hpp"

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
        return {std::move(frame)};
      }
    }
    return {};
  }

  void skip_towards(std::int64_t pts) final { next_ = std::max(next_, pts - 1); }

 protected:
  [[nodiscard]] SourceContext& context() const { return context_; }

 private:
  /// Null to leave it out.
  virtual FramePtr make(std::int64_t number) = 0;

  SourceContext& context_;
  std::int64_t count_;
  std::int64_t next_ = 0;
};

class Images final : public NumberedSource {
 public:
  Images(const Location& location, SourceContext& context)
      : NumberedSource{std::ssize(location.files), context}, files_{location.files} {
    info.description.sample_aspect = {0, 1};
  }

 private:
  FramePtr make(std::int64_t number) override {
    const std::string file = files_[number].string();
    const InputOptions options{.threads = 1};
    SourceContext own_context{options, context().stop};
    try {
      Decoded image = open_software({Location::Kind::file, file, file}, own_context)->next();
      if (own_context.damage.count() > 0 || (!image.frame && !context().stop.requested())) {
        context().damage.note(fmt::format(
            "{}: {}", file,
            own_context.damage.count() > 0 ? own_context.damage.first_sign() : "no picture"));
      }
      return std::move(image.frame);
    } catch (const Error& error) {
      context().damage.note(error.what());
      return nullptr;
    }
  }

  std::vector<std::filesystem::path> files_;
};

class Demo final : public NumberedSource {
 public:
  explicit Demo(SourceContext& context)
      : NumberedSource{DemoScene::kFrames, context},
        scene_{context.options.demo_size.first, context.options.demo_size.second} {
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
  return std::make_unique<Images>(location, context);
}

std::unique_ptr<Source> open_demo(SourceContext& context) {
  return std::make_unique<Demo>(context);
}

}  // namespace flowtrack::media
