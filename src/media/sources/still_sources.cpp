// Sources that have no clock of their own: images and TIFF stacks, and the demo.

#include <utility>

#include "core/log.hpp"
#include "core/ordered_work.hpp"
#include "core/thread_pool.hpp"
#include "demo/scene.hpp"
#include "media/sources/source.hpp"
#include "media/tiff/tiff_frames.hpp"

namespace flowtrack::media {
namespace {

/// What came of one number. Without a frame, it is left out.
struct Made {
  Decoded decoded;
  std::string damage;
};

/// Frames numbered from 0, whose number is their timestamp. `make` is called on several threads at
/// once, with each one's own `worker`.
class NumberedSource final : public Source {
 public:
  using Make = std::function<Made(std::int64_t number, int worker)>;

  NumberedSource(std::int64_t count, int threads, Make make, SourceContext& context)
      : context_{context}, count_{count}, threads_{threads}, make_{std::move(make)} {
    info.description.frame_rate = frame_rate_from(context.options.fps);
    info.description.time_base = av_inv_q(info.description.frame_rate);
    info.seconds = static_cast<double>(count) * av_q2d(info.description.time_base);
  }

  Decoded next() override {
    while (!context_.stop.requested()) {
      for (; next_ < count_ && !work_->full(); ++next_)
        work_->push([this, number = next_](int worker) { return make_(number, worker); });
      if (work_->empty()) break;
      auto [decoded, damage] = work_->pop();
      if (!damage.empty()) context_.damage.note(damage);
      if (!decoded.frame) continue;
      // Only the frames tell how many fit in memory.
      const int workers = workers_for(threads_, bytes_of(*decoded.frame));
      if (!std::exchange(has_frame_, true)) work_.emplace(workers);
      work_->slow_to(workers);
      decoded.frame->pts = decoded.origin.value().number;
      decoded.captured = Clock::now();
      return std::move(decoded);
    }
    return {};
  }

  bool skip_towards(std::int64_t pts) override {
    if (pts - 1 <= next_) return false;
    work_.emplace(int{work_->workers()});
    next_ = pts - 1;
    return true;
  }

 private:
  SourceContext& context_;
  std::int64_t count_;
  int threads_;
  Make make_;
  std::int64_t next_ = 0;
  bool has_frame_ = false;
  std::optional<OrderedWork<Made>> work_{1};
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

class Images {
 public:
  Images(Series series, int threads, const SourceContext& context)
      : series_{std::move(series)}, context_{context}, stacks_(threads) {}

  Made make(std::int64_t number, int worker) {
    const Part& part = part_of(number);
    Made made;
    try {
      made = part.is_tiff ? Made{{convert_tiff(number, stacks_[worker])}} : decode(part.file);
      const bool is_its_last = number + 1 == series_.frames || &part_of(number + 1) != &part;
      if (is_its_last && !part.damage.empty()) made.damage = part.damage;
    } catch (const Error& error) {
      made.damage = error.what();
    }
    made.decoded.origin = {number, part.file};
    return made;
  }

 private:
  struct OpenStack {
    const Part* part = nullptr;
    std::optional<TiffStack> stack;
  };

  [[nodiscard]] const Part& part_of(std::int64_t number) const {
    return std::ranges::upper_bound(series_.parts, number, {}, &Part::first_frame)[-1];
  }

  [[nodiscard]] Made decode(const std::string& file) const {
    const InputOptions options{.threads = 1};
    SourceContext own{.options = options, .stop = context_.stop, .is_one_image = true};
    Made made{open_software({Location::Kind::file, file, file}, own)->next()};
    if (own.damage.count() > 0 || (!made.decoded.frame && !own.stop.requested())) {
      made.damage = fmt::format("{}: {}", file,
                                own.damage.count() > 0 ? own.damage.first_sign() : "no picture");
    }
    return made;
  }

  FramePtr convert_tiff(std::int64_t number, OpenStack& open) {
    const cv::Mat picture = read_tiff(number, open);
    if (picture.depth() != CV_32F) return to_frame(picture);
    if (context_.options.content == Content::mask) return to_frame(picture > 0);
    std::call_once(scaled_, [&] { fit_float_scale(open); });
    return to_frame(float_scale_.apply(picture));
  }

  cv::Mat read_tiff(std::int64_t number, OpenStack& open) const {
    const Part& part = part_of(number);
    if (!open.stack || open.part != &part) open.stack.emplace(part.file);
    open.part = &part;
    return open.stack->read(number - part.first_frame);
  }

  /// From frames all over the series, so that it is the same wherever reading starts.
  void fit_float_scale(OpenStack& open) {
    constexpr std::int64_t kMostSamples = 16;
    const std::int64_t samples = std::min(series_.frames, kMostSamples);
    for (std::int64_t i = 0; i < samples; ++i) {
      try {
        const cv::Mat picture =
            read_tiff(i * (series_.frames - 1) / std::max<std::int64_t>(samples - 1, 1), open);
        if (picture.depth() == CV_32F) float_scale_.include(picture);
      } catch (const Error& error) {
        log().debug("{}", error.what());  // it is damage only if that frame is wanted
      }
    }
  }

  Series series_;
  const SourceContext& context_;
  std::vector<OpenStack> stacks_;  ///< by worker
  std::once_flag scaled_;
  FloatScale float_scale_;
};

}  // namespace

std::unique_ptr<Source> open_images(const Location& location, SourceContext& context) {
  Series series = survey(location, context);
  if (series.layout.pages_per_frame > 1) {
    log().warn("{} has {} channels or depths a moment; each frame is the brightest of them",
               location.name, series.layout.pages_per_frame);
  }
  const int threads = workers_for(context.options.threads, 1);
  const std::int64_t frames = series.frames;
  const double fps = series.layout.fps;
  auto source = std::make_unique<NumberedSource>(
      frames, threads,
      std::bind_front(&Images::make, std::make_shared<Images>(std::move(series), threads, context)),
      context);
  source->info.description.sample_aspect = {0, 1};
  source->info.fps = fps;
  return source;
}

std::unique_ptr<Source> open_demo(SourceContext& context) {
  const Size size = context.options.size.value_or(DemoScene::kUsualSize);
  const auto render = [scene = std::make_shared<DemoScene>(size.width, size.height)](
                          std::int64_t number, int /*worker*/) {
    const Frame picture = scene->render(static_cast<int>(number));
    FramePtr frame = copy_to_frame(picture, picture.width, picture.height);
    frame->colorspace = AVCOL_SPC_SMPTE170M;
    return Made{{.frame = std::move(frame), .origin = Origin{number}}};
  };
  auto source = std::make_unique<NumberedSource>(DemoScene::kFrames, 1, render, context);
  source->info.decoder = "none: the scene is rendered";
  return source;
}

}  // namespace flowtrack::media
