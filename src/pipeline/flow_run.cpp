#include "pipeline/flow_run.hpp"

#include <utility>

#include "core/fail.hpp"
#include "formats/flow_files.hpp"
#include "media/still.hpp"

namespace flowtrack {
namespace {

class FlowStage final : public Stage {
 public:
  FlowStage(Run& run, const FlowRunOptions& options)
      : device_{run.device()}, dense_{{.validity = !options.kitti.empty()}, run.compute()} {
    if (run.draws()) painter_.emplace(run.input().shape(), options.view, options.full_scale);
  }

  [[nodiscard]] Frame drawing_shape() const { return painter_ ? painter_->shape() : Frame{}; }

  /// Flow is only ever taken between two frames of one stretch. A frame that has two ends a pair
  /// with the old one, and starts the next with the new.
  void submit(Job& job) override {
    const bool has_two = !job.input.luma_as_before.empty();
    if (has_two) submit(job.input.luma_as_before.frame(), job, job.flow);
    submit(job.input.tracked(), job, has_two ? between_stretches_ : job.flow);
  }

  void collect(Job& job) override {
    while (!in_flight_.empty() && in_flight_.front().first == &job) collect_oldest();
    if (!painter_) return;
    picture_.assign(job.input.picture.frame(), device_.host_memory, *download_);
    download_->finish();
    painter_->paint(job.flow, picture_.frame(), job.drawing.reshape(painter_->shape(), heap()));
  }

 private:
  void submit(Frame frame, const Job& job, FlowField& result) {
    if (in_flight_.size() == DenseFlow::kMaxInFlight) collect_oldest();
    frame.time.reset();
    dense_.submit(frame);
    in_flight_.emplace_back(&job, &result);
  }

  void collect_oldest() {
    dense_.collect(*in_flight_.front().second);
    in_flight_.erase(in_flight_.begin());
  }

  std::vector<std::pair<const Job*, FlowField*>> in_flight_;
  FlowField between_stretches_;  ///< of no use
  Device& device_;
  DenseFlow dense_;
  std::optional<FlowPainter> painter_;
  Picture picture_;
  std::unique_ptr<Stream> download_ = device_.make_stream();
};

class FlowFilesSink final : public Sink {
 public:
  FlowFilesSink(Run& run, const FlowRunOptions& flow)
      : picture_{run.output(flow.picture)},
        flo_{run.add_folder(flow.flo, ".flo")},
        kitti_{run.add_folder(flow.kitti, ".png")},
        input_{run.report().input} {}

  [[nodiscard]] const char* name() const override { return "write"; }

  void write(Job& job) override {
    // A file is named for the earlier of its two frames.
    const std::int64_t number = std::exchange(earlier_, job.input.index);
    const FlowField& flow = job.flow;
    if (flow.empty()) return;
    if (flo_ != nullptr) flo_->write(number, {{flo_header(flow), flo_body(flow)}});
    if (kitti_ != nullptr)
      kitti_->write(number, {{media::encode_png(kitti_samples(flow), flow.width, flow.height)}});
    if (picture_ != nullptr && number > 0) {
      fail<UsageError>(
          "{} can show one pair of frames, but {} has more; name a video such as flow.mp4",
          picture_->name(), input_);
    }
    if (picture_ != nullptr) picture_->write(media::encode_png(job.drawing.frame()));
  }

  void finish() override {}

 private:
  OutputFile* picture_;
  OutputFolder* flo_;
  OutputFolder* kitti_;
  std::string input_;
  std::int64_t earlier_ = 0;
};

}  // namespace

media::Location image_pair(const std::string& first, const std::string& second) {
  const auto size_of = [](const std::string& name) {
    const media::Location location = media::locate(name);
    if (location.kind != media::Location::Kind::file)
      fail<UsageError>("with two inputs, each must be a picture; {} is not", location.name);
    const Stop never;
    media::Input input{location, {}, never};
    media::InputFrame frame;
    if (input.read(frame) && input.read(frame))
      fail<UsageError>("with two inputs, each must be a picture; {} is a video", name);
    return fmt::format("{}x{}", input.shape().width, input.shape().height);
  };
  const std::string first_size = size_of(first);
  const std::string second_size = size_of(second);
  if (first_size != second_size)
    fail("{} is {} but {} is {}; flow needs two pictures of one size", first, first_size, second,
         second_size);
  return media::image_list({first, second}, fmt::format("{} and {}", first, second));
}

Report run_flow(const RunOptions& options, const FlowRunOptions& flow, const Stop& stop,
                const Audience& audience) {
  Run run{options, stop, audience, {flow.picture}, {}};
  if (!flow.picture.empty()) run.draw_anyway();
  auto sink = std::make_unique<FlowFilesSink>(run, flow);
  if (!run.open_input()) return run.report();
  FlowStage stage{run, flow};
  run.add_sink(std::move(sink));
  run.add_video_sink(stage.drawing_shape());

  run.execute(stage, "flow");
  Report& report = run.report();
  if (report.totals.progress.frames < 2) {
    if (!report.stopped) fail("{} has only one frame, and flow needs two", options.input.name);
    report.outputs.clear();
    return report;
  }
  return run.commit();
}

}  // namespace flowtrack
