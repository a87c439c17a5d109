// The video: what is blurred, pinned, drawn and written on it.

#include <fmt/format.h>
#include <set>
#include "formats/marks.hpp"
#include "media/still.hpp"
#include "pipeline/parts.hpp"
#include "render/covers.hpp"
#include "render/highlights.hpp"
#include "render/legend.hpp"
#include "render/renderer.hpp"
#include "render/text.hpp"
#include "tracking/device_context.hpp"

namespace flowtrack {
namespace {

class OverlayStage final : public Stage {
 public:
  explicit OverlayStage(const Run& run)
      : device_{run.context.device},
        options_{run.options},
        overlay_{options_.overlay},
        highlights_{run.input.shape(),
                    [names = Names{options_}](Subject kind, std::int64_t id) {
                      return names.own(kind, id);
                    }},
        renderer_{device_, options_.tracker.max_points} {
    if (options_.blur_objects) blur_.emplace(device_);
    if (options_.pin.empty()) return;
    const media::Image image = media::read_image(options_.pin);
    pin_.emplace(device_, image.picture.frame(), image.opacity.frame(), run.input.shape().colour);
    for (const AddedObject& object : options_.objects) {
      if (object.shape == Shape::quad) quads_.insert(object.id);
    }
  }

  void collect(Job& job) override {
    if (job.steering.overlay) validate({.overlay = overlay_ = *job.steering.overlay});
    const Frame& picture = job.input.picture.frame();
    const Frame& overlay = job.overlay.reshape(picture, device_.host_memory);
    const TrackedFrame& tracked = job.tracked;
    const bool draws =
        options_.draw_tracks.value_or((!blur_ && !pin_) || overlay_ != OverlayOptions{});
    for (const std::int64_t id : job.removed_objects) highlights_.forget_object(id);
    highlights_.advance(job.clicked, tracked, overlay_);
    const TrackedFrame nothing;
    renderer_.draw(overlay, picture, draws ? tracked : nothing, overlay_,
                   {[&](const Frame& canvas, Stream& stream) { cover(job, canvas, stream); },
                    draws ? highlights_.strokes() : std::span<const kernels::Stroke>{},
                    highlights_.traces_points()});
    renderer_.finish();
    if (draws) highlights_.write_labels(overlay);
    has_had_points_ = has_had_points_ || !tracked.tracks.empty();
    if (draws && options_.legend && has_had_points_) legend_.draw(overlay, overlay_.colour);
    if (!options_.caption) return;
    const std::string line = fmt::format("frame {}   {:.3f} s   {} points", tracked.index,
                                         tracked.time, tracked.tracks.size());
    draw_text(overlay, {&line, 1}, Corner::bottom_left);
  }

 private:
  void cover(const Job& job, const Frame& canvas, Stream& stream) {
    if (blur_) blur_->hide(canvas, job.tracked.objects, job.lost_objects, stream);
    for (const TrackedObject& object : job.tracked.objects) {
      if (pin_ && quads_.contains(object.id)) pin_->put(canvas, object.corners, stream);
    }
  }

  Device& device_;
  const RunOptions& options_;
  OverlayOptions overlay_;
  std::optional<Blur> blur_;
  std::optional<Pin> pin_;
  std::set<std::int64_t> quads_;
  Highlights highlights_;
  Legend legend_;
  bool has_had_points_ = false;
  Renderer renderer_;  ///< last, so that its work ends before any memory is freed
};

}  // namespace

void add_overlay_parts(const Run& run, Pipeline& pipeline) {
  if (run.needs.overlay) pipeline.add<OverlayStage>(run);
  if (OutputFile* file = run.files.file(run.options.outputs.video))
    pipeline.sinks.push_back(make_video_sink(run, *file, run.input.shape(), &Job::overlay));
}

}  // namespace flowtrack
