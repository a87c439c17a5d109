// Dense flow, its view, and its files.

#include <utility>

#include "core/fail.hpp"
#include "formats/file_names.hpp"
#include "formats/flow_files.hpp"
#include "media/still.hpp"
#include "pipeline/parts.hpp"
#include "render/flow_painter.hpp"
#include "tracking/flow_engine.hpp"

namespace flowtrack {
namespace {

class FlowStage final : public Stage {
 public:
  FlowStage(const Run& run, const Frame& shape)
      : engine_{run.context,
                shape.width,
                shape.height,
                {run.files.kitti.has_value()},
                run.files.flo || run.files.kitti || run.hooks.on_frame} {}

  void submit(Job& job) override {
    const Picture& as_before = job.input.luma_as_before;
    engine_.submit(job.input.tracked(), as_before.empty() ? nullptr : &as_before.frame());
  }

  void collect(Job& job) override { job.device_flow = engine_.collect(job.flow); }

 private:
  FlowEngine engine_;
};

class FlowViewStage final : public Stage {
 public:
  FlowViewStage(Device& device, const FlowViewOptions& options, const Frame& shape)
      : painter_{device, shape, options} {}

  void collect(Job& job) override {
    painter_.paint(job.flow_view, job.device_flow, job.input.picture.frame());
  }

 private:
  FlowPainter painter_;
};

class FlowSink final : public Sink {
 public:
  FlowSink(const Run& run, OutputFile* picture) : run_{run}, picture_{picture} {}

  void write(const Job& job) override {
    // A file is named for the earlier of its two frames.
    const std::int64_t number = std::exchange(earlier_, job.input.index);
    const FlowField& flow = job.flow;
    if (job.device_flow == nullptr) return;
    if (const auto& flo = run_.files.flo) flo->write(number, {{flo_header(flow), flo_body(flow)}});
    if (const auto& kitti = run_.files.kitti)
      kitti->write(number, {{media::encode_png(kitti_samples(flow), flow.width, flow.height)}});
    if (picture_ != nullptr && number > 0) {
      fail<UsageError>(
          "{} can show one pair of frames, but {} has more; name a video such as flow.mp4",
          picture_->name(), run_.report.input);
    }
    if (picture_ != nullptr) picture_->write(media::encode_png(job.flow_view.frame()));
  }

 private:
  const Run& run_;
  OutputFile* picture_;
  std::int64_t earlier_ = 0;
};

}  // namespace

void add_flow_parts(const Run& run, Pipeline& pipeline) {
  if (!run.needs.flow) return;
  const RunOptions& options = run.options;
  const Frame& shape = run.input.shape();
  pipeline.add<FlowStage>(run, shape);
  if (run.needs.flow_view) pipeline.add<FlowViewStage>(pipeline.device, options.flow_view, shape);
  OutputFile* view = run.files.file(options.outputs.flow_video);
  const bool is_picture = has_extension(options.outputs.flow_video, ".png");
  pipeline.add<FlowSink>(run, is_picture ? view : nullptr);
  if (view != nullptr && !is_picture) {
    pipeline.sinks.push_back(
        make_video_sink(run, *view, shape_of_view(shape, options.flow_view.view), &Job::flow_view));
  }
}

}  // namespace flowtrack
