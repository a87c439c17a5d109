#include "cli/presentation.hpp"

#include <fmt/ranges.h>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/window.hpp"
#include "core/log.hpp"

namespace flowtrack::cli {
namespace {

void sum_up(const Report& report) {
  const PipelineTotals& totals = report.totals;
  const auto frames = static_cast<double>(totals.progress.frames);
  if (frames == 0) return;
  const std::string points =
      report.settings ? fmt::format(", {} tracks, {:.0f} alive on average", report.points.tracks,
                                    static_cast<double>(report.points.rows) / frames)
                      : "";
  log().info("{} frames in {:.2f} s ({:.0f} fps){}", frames, report.seconds,
             frames / report.seconds, points);

  std::vector<std::string> stages;
  for (const StageTime& stage : totals.stages)
    stages.push_back(fmt::format("{} {:.2f}", stage.name, 1000 * stage.seconds / frames));
  log().info("ms a frame, side by side: {}", fmt::join(stages, ", "));
  if (report.live) {
    log().info(
        "capture to result: {:.1f} ms, {:.1f} ms at the 99th percentile; {} frames dropped, {} "
        "gaps",
        1000 * totals.capture_to_result.percentile(0.5),
        1000 * totals.capture_to_result.percentile(0.99), report.frames_dropped(),
        report.status.gaps);
  }
  if (!report.outputs.empty()) log().info("wrote {}", fmt::join(report.outputs, ", "));
}

Report run_watched(const Runner& runner, const std::optional<WindowWish>& wish) {
  Stop stop{&signal_stop()};
  Viewer viewer;
  const auto window = wish ? std::make_unique<Window>(*wish, viewer, stop) : nullptr;
  ProgressBar bar;
  Audience audience{.on_progress = [&](const Progress& progress) {
    const auto expected = progress.expected_seconds;
    bar.show(expected ? std::optional{progress.media_seconds / *expected} : std::nullopt,
             progress.frames,
             progress.dropped > 0 ? fmt::format("{} dropped", progress.dropped) : "");
    if (window) window->update();
  }};
  if (window) {
    audience.viewer = &viewer;
    audience.interval = std::chrono::milliseconds{3};
  }
  return runner(stop, audience);
}

}  // namespace

int present(const Runner& runner, const std::optional<WindowWish>& window) {
  const Report report = run_watched(runner, window);
  sum_up(report);
  if (signal_exit_code() != 0) return signal_exit_code();
  if (report.status.damage == 0) return kDone;
  log().warn("{} is damaged or was cut off ({}); the outputs hold the {} frames that could be read",
             report.input, report.status.first_damage, report.totals.progress.frames);
  return kDamaged;
}

}  // namespace flowtrack::cli
