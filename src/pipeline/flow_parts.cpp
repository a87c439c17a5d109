// Dense flow, its view, and its files.

#include <utility>

#include "core/fail.hpp"
#include "core/ordered_work.hpp"
#include "core/thread_pool.hpp"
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

/// Writes several frames' files at once.
class FlowFilesSink final : public Sink {
 public:
  explicit FlowFilesSink(const Run& run) : files_{run.files}, work_{count_workers(run)} {}

  void write(Job& job) override {
    // A file is named for the earlier of its two frames.
    const std::int64_t number = std::exchange(earlier_, job.input.index);
    if (job.flow.empty()) return;
    FlowField spare = work_.full() ? work_.pop() : FlowField{};
    work_.push([this, number, flow = std::exchange(job.flow, std::move(spare))](int) mutable {
      if (files_.flo) files_.flo->write(number, {{flo_header(flow), flo_body(flow)}});
      if (files_.kitti)
        files_.kitti->write(number,
                            {{media::encode_png(kitti_samples(flow), flow.width, flow.height)}});
      return std::move(flow);
    });
  }

  void finish() override {
    while (!work_.empty()) work_.pop();
  }

 private:
  static int count_workers(const Run& run) {
    constexpr int kEnoughToFillADisk = 6;
    const Frame& shape = run.input.shape();
    const int workers =
        workers_for(run.options.compute.threads, std::int64_t{15} * shape.width * shape.height);
    return run.files.kitti ? workers : std::min(workers, kEnoughToFillADisk);
  }

  const OutputSet& files_;
  std::int64_t earlier_ = 0;
  OrderedWork<FlowField> work_;
};

class FlowPictureSink final : public Sink {
 public:
  FlowPictureSink(OutputFile& file, std::string input) : file_{file}, input_{std::move(input)} {}

  void write(Job& job) override {
    if (++frames_ == 2) file_.write(media::encode_png(job.flow_view.frame()));
    if (frames_ <= 2) return;
    fail<UsageError>(
        "{} can show one pair of frames, but {} has more; name a video such as flow.mp4",
        file_.name(), input_);
  }

 private:
  OutputFile& file_;
  std::string input_;
  int frames_ = 0;
};

}  // namespace

void add_flow_parts(const Run& run, Pipeline& pipeline) {
  if (!run.needs.flow) return;
  const RunOptions& options = run.options;
  const Frame& shape = run.input.shape();
  pipeline.add<FlowStage>(run, shape);
  if (run.needs.flow_view) pipeline.add<FlowViewStage>(pipeline.device, options.flow_view, shape);
  OutputFile* view = run.files.file(options.outputs.flow_video);
  if (run.files.flo || run.files.kitti) pipeline.add<FlowFilesSink>(run);
  if (has_extension(options.outputs.flow_video, ".png")) {
    pipeline.add<FlowPictureSink>(*view, run.report.input);
  } else if (view != nullptr) {
    pipeline.sinks.push_back(
        make_video_sink(run, *view, shape_of_view(shape, options.flow_view.view), &Job::flow_view));
  }
}

}  // namespace flowtrack
