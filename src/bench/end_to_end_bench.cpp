#include "bench/end_to_end_bench.hpp"

#include "bench/workload.hpp"
#include "core/output_file.hpp"

namespace flowtrack::bench {
namespace {

using Kind = media::Location::Kind;

/// The demo as a file, so that a run decodes it and does not draw it.
class DemoRecording {
 public:
  DemoRecording(const RunOptions& options, Size size, const Stop& stop) {
    run({Kind::demo, "demo", "demo", "demo"},
        {.outputs = {.video = file_, .keep_if_stopped = false},
         .tracker = {.max_points = 0},
         .read = {.duration = options.read.duration, .fps = options.read.fps, .size = size},
         .compute = options.compute},
        {&stop});
  }
  DemoRecording(const DemoRecording&) = delete;
  DemoRecording& operator=(const DemoRecording&) = delete;
  ~DemoRecording() {
    std::error_code ignored;
    std::filesystem::remove(file_, ignored);
  }

  [[nodiscard]] media::Location location() const { return media::locate(file_); }

 private:
  std::filesystem::path file_ =
      std::filesystem::temp_directory_path() / (hidden_name("demo") + ".mp4");
};

std::optional<double> demo_error(std::span<const TrackedFrame> frames, Size size) {
  const DemoScene scene{size.width, size.height};
  ErrorMeter meter{scene};
  for (const TrackedFrame& frame : frames) {
    for (const Track& track : frame)
      meter.add(static_cast<int>(frame.index), track.id, track.position);
  }
  return meter.median();
}

Measurement describe(const Report& run, const Suite& suite, const RunOptions& options) {
  const auto frames = static_cast<double>(run.frames.processed);
  Measurement result{
      .stage = "end-to-end",
      .engine = run.backend == Backend::cuda ? "cuda" : "cpu",
      .preset = suite.preset.empty() ? "accurate" : suite.preset,
      .width = run.width,
      .height = run.height,
      .points = options.tracker.max_points + static_cast<int>(options.added.points.size()),
      .live_points = run.points ? static_cast<double>(run.points->rows) / frames : 0,
      .seconds_per_frame = run.seconds / frames,
      .median_latency = run.capture_to_written.median,
      .p99_latency = run.capture_to_written.p99,
      .samples = run.frames.processed};
  if (!run.points) {
    result.preset = "default";
    result.live_points = result.points = run.width * run.height;
  }
  for (const StageTime& stage : run.stages)
    result.parts.push_back({stage.name, stage.seconds / frames});
  return result;
}

}  // namespace

std::string measure_end_to_end(const Suite& suite, const Stop& stop,
                               const std::function<void(const Measurement&)>& report) {
  constexpr double kEndlessInputSeconds = 4;
  constexpr std::size_t kScoredFrames = 32;
  RunOptions options = suite.run;
  media::Location input = suite.input;
  if (input.kind != Kind::file && !options.read.duration)
    options.read.duration = kEndlessInputSeconds;
  const Size size = suite.sizes.empty() ? DemoScene::kUsualSize : suite.sizes.front();
  std::optional<DemoRecording> demo;
  if (input.kind == Kind::demo) {
    demo.emplace(options, size, stop);
    if (stop.requested()) return {};
    input = demo->location();
  }

  if (!suite.point_counts.empty()) options.tracker.max_points = suite.point_counts.front();
  const std::filesystem::path nowhere = "/dev/null";
  std::vector<std::pair<const char*, Outputs>> kinds{
      {"tracks", {.tracks = {nowhere}}}, {"video", {.video = nowhere, .tracks = {nowhere}}}};
  if (suite.includes("flow") && !demo) kinds.push_back({"flow", {.flow_video = nowhere}});
  std::string damage;
  for (const auto& [name, outputs] : kinds) {
    const bool is_flow = !outputs.flow_video.empty();
    std::vector<TrackedFrame> scored;
    RunHooks hooks{&stop};
    if (demo && !is_flow) {
      hooks.on_frame = [&](const FrameResult& frame) {
        if (scored.size() < kScoredFrames) scored.push_back(frame.tracked);
      };
    }
    options.task = is_flow ? Task::flow : Task::track;
    options.outputs = outputs;
    if (is_flow) options.added = {};
    const Report outcome = run(input, options, hooks);
    if (outcome.stopped) break;
    Measurement result = describe(outcome, suite, options);
    result.output = name;
    if (demo) result.error_px = demo_error(scored, size);
    report(result);
    damage = outcome.damage;
  }
  return damage;
}

}  // namespace flowtrack::bench
