#include "cli/single_run.hpp"

#include <fmt/ranges.h>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/window.hpp"
#include "core/log.hpp"
#include "pipeline/output_set.hpp"
#include "pipeline/run.hpp"

namespace flowtrack::cli {
namespace {

void announce(const Report& report) {
  log().info("{}: {}x{}, on {}", report.input, report.width, report.height, report.device);
  log().info("decoder: {}{}", report.decoder,
             report.encoder.empty() ? "" : "; encoder: " + report.encoder);
}

void sum_up(const Report& report) {
  const auto frames = static_cast<double>(report.frames.processed);
  if (frames == 0) return;
  const std::string points =
      report.points ? fmt::format(", {} tracks, {:.0f} alive on average", report.points->tracks,
                                  static_cast<double>(report.points->rows) / frames)
                    : "";
  const auto [count, rows] = report.objects;
  const std::string objects =
      count > 0
          ? fmt::format(", {} object{}, seen in {:.0f}% of them", count, count == 1 ? "" : "s",
                        100 * static_cast<double>(rows) / static_cast<double>(count) / frames)
          : "";
  log().info("{} frames in {:.2f} s ({:.0f} fps){}{}", frames, report.seconds,
             frames / report.seconds, points, objects);

  std::vector<std::string> stages;
  stages.reserve(report.stages.size());
  for (const StageTime& stage : report.stages)
    stages.push_back(fmt::format("{} {:.2f}", stage.name, 1000 * stage.seconds / frames));
  log().info("ms a frame, side by side: {}", fmt::join(stages, ", "));
  if (report.live) {
    log().info(
        "capture to result: {:.1f} ms, {:.1f} ms at the 99th percentile; {} frames dropped, {} "
        "gaps",
        1000 * report.capture_to_result.median, 1000 * report.capture_to_result.p99,
        report.frames.dropped, report.gaps);
  }
  if (!report.outputs.empty()) log().info("wrote {}", fmt::join(report.outputs, ", "));
}

Report run_watched(const media::Location& location, const RunOptions& options, bool show) {
  Stop stop{&signal_stop()};
  Viewer viewer;
  std::optional<Window> window;
  if (show) window.emplace(location.name, options, viewer, stop);
  RunHooks hooks = show ? viewer.hooks() : RunHooks{};
  hooks.stop = &stop;
  hooks.on_start = [&](const Report& report) {
    announce(report);
    viewer.describe_input(report);
  };
  ProgressBar bar;
  hooks.on_progress = [&](const Progress& progress) {
    const auto expected = progress.expected_seconds;
    bar.show(expected ? std::optional{progress.media_seconds / *expected} : std::nullopt,
             progress.frames,
             progress.dropped > 0 ? fmt::format("{} dropped", progress.dropped) : "");
    if (window) window->update();
  };
  return run(location, options, hooks);
}

}  // namespace

SingleRun::SingleRun(const Flags& flags, Task task, OptionGroups groups)
    : options{task}, option_flags{flags, groups} {
  flags.toggle("--show", show, "Show a window; press H in it for its keys");
  flags.path("--report", options.outputs.report, "How the run went, as JSON");
  flags.toggle("--overwrite", options.outputs.overwrite, "Replace outputs that exist");
}

int SingleRun::start(const media::Location& location, std::filesystem::path& video,
                     const char* suffix) {
  option_flags.apply_to(options);
  if (!show && names_of(options.outputs).empty()) {
    show = is_live(location, options.read);
    if (!show) video = location.stem + suffix;
  }
  const Report report = run_watched(location, options, show);
  sum_up(report);
  if (signal_exit_code() != 0) return signal_exit_code();
  if (report.damage.empty()) return kDone;
  log().warn("{} is damaged or was cut off ({}); the outputs hold the {} frames that could be read",
             report.input, report.damage, report.frames.processed);
  return kDamaged;
}

}  // namespace flowtrack::cli
