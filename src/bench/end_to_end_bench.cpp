#include "bench/end_to_end_bench.hpp"

#include "bench/workload.hpp"

namespace flowtrack::bench {
namespace {

using Kind = media::Location::Kind;

/// The demo as a file, so that a run decodes it and does not draw it.
class DemoRecording {
 public:
  DemoRecording(RunOptions options, Size size, const Stop& stop) {
    options.reading.size = size;
    options.video = file_;
    options.keeps_stopped = false;
    options.reading.decoder = Decoder::software;
    run_track(options, {.settings = {.tracker = {.max_points = 0}}}, stop);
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

Measurement describe(const Report& run, const Suite& suite, const TrackOptions& track) {
  const auto frames = static_cast<double>(run.totals.progress.frames);
  const Histogram& latency = run.totals.capture_to_written;
  Measurement result{
      .stage = "end-to-end",
      .engine = run.backend == Backend::cuda ? "cuda" : "cpu",
      .preset = suite.preset.empty() ? "accurate" : suite.preset,
      .width = run.width,
      .height = run.height,
      .points = track.settings.tracker.max_points + static_cast<int>(track.points.points.size()),
      .live_points = static_cast<double>(run.points.rows) / frames,
      .seconds_per_frame = run.seconds / frames,
      .median_latency = latency.percentile(0.5),
      .p99_latency = latency.percentile(0.99),
      .samples = run.totals.progress.frames,
      .output = run.encoder.empty() ? "tracks" : "video"};
  for (const StageTime& stage : run.totals.stages)
    result.parts.push_back({stage.name, stage.seconds / frames});
  return result;
}

}  // namespace

std::string measure_end_to_end(const Suite& suite, const Stop& stop,
                               const std::function<void(const Measurement&)>& report) {
  constexpr double kEndlessInputSeconds = 4;
  constexpr std::size_t kScoredFrames = 32;
  RunOptions options = suite.run;
  options.announces = false;
  if (options.input.kind != Kind::file && !options.reading.duration)
    options.reading.duration = kEndlessInputSeconds;
  const Size size = suite.sizes.empty() ? DemoScene::kUsualSize : suite.sizes.front();
  std::optional<DemoRecording> demo;
  if (options.input.kind == Kind::demo) {
    demo.emplace(options, size, stop);
    if (stop.requested()) return {};
    options.input = demo->location();
  }

  TrackOptions track = suite.track;
  track.tracks = {"/dev/null"};
  if (!suite.point_counts.empty()) track.settings.tracker.max_points = suite.point_counts.front();
  std::string damage;
  for (const char* video : {"", "/dev/null"}) {
    std::vector<TrackedFrame> scored;
    track.on_frame = [&](const TrackedFrame& frame) {
      if (demo && scored.size() < kScoredFrames) scored.push_back(frame);
    };
    options.video = video;
    const Report run = run_track(options, track, stop);
    if (run.stopped) break;
    Measurement result = describe(run, suite, track);
    if (demo) result.error_px = demo_error(scored, size);
    report(result);
    damage = run.status.first_damage;
  }
  return damage;
}

}  // namespace flowtrack::bench
