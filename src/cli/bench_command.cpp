#include "bench/suite.hpp"
#include "bench/truth_bench.hpp"
#include "cli/command.hpp"
#include "cli/shared_flags.hpp"
#include "cli/signals.hpp"
#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace flowtrack::cli {
namespace {

struct BenchCommand {
  std::string input;
  bench::Suite suite;
  TrackingFlags tracking;
  std::filesystem::path truth;
  std::optional<double> seconds;
  bool json = false;

  int run() {
    OutputFile results{"-", false};
    const std::string damage = truth.empty() ? measure_speed(results) : measure_accuracy(results);
    if (signal_exit_code() != 0 || damage.empty()) return signal_exit_code();
    log().warn("{} is damaged or was cut off ({}); the figures are for what could be read",
               suite.run.input.name, damage);
    return kDamaged;
  }

  /// Both return the input's first sign of damage.
  std::string measure_accuracy(OutputFile& results) {
    if (input.empty()) fail<UsageError>("--truth needs the INPUT that it is about");
    if (!suite.point_counts.empty() || !suite.sizes.empty() || !suite.stages.empty() || seconds)
      fail<UsageError>("--counts, --sizes, --stages and --seconds are for speed, not for --truth");
    suite.run.input = media::locate(input);
    suite.track = tracking.resolve();
    suite.preset = tracking.settings_name();
    if (!suite.track.points.points.empty())
      fail<UsageError>("--truth gives the points, so leave out --points");
    if (!tracking.has("max_points")) suite.track.settings.tracker.max_points = 0;
    const auto [rows, damage] = bench::measure_accuracy(suite, truth, signal_stop());
    if (!rows.empty()) results.write(json ? bench::to_json_text(rows) : bench::to_table(rows));
    return damage;
  }

  std::string measure_speed(OutputFile& results) {
    resolve_input();
    resolve_tracking();
    suite.seconds = seconds.value_or(suite.seconds);
    std::vector<bench::Measurement> measurements;
    const auto report = [&](const bench::Measurement& measurement) {
      if (!json)
        results.write((measurements.empty() ? bench::table_heading() : "") +
                      bench::table_row(measurement));
      measurements.push_back(measurement);
    };
    std::string damage = bench::run_suite(suite, signal_stop(), report);
    if (json) results.write(bench::to_json_text(measurements));
    return damage;
  }

  void resolve_input() {
    using Kind = media::Location::Kind;
    suite.run.input =
        input.empty() ? media::Location{Kind::demo, "demo", "demo", "demo"} : media::locate(input);
    const Kind kind = suite.run.input.kind;
    if (kind == Kind::pipe)
      fail<UsageError>("bench reads its input several times, so it cannot be a pipe");
    if (kind != Kind::demo && !suite.sizes.empty())
      fail<UsageError>("--sizes is for the demo scene; an input keeps its own size");
    if (kind == Kind::demo && suite.run.reading.start > 0)
      fail<UsageError>("--start is for an input; the demo scene is measured from its first frame");
  }

  void resolve_tracking() {
    suite.track = tracking.resolve();
    suite.preset = tracking.settings_name();
    const int count = suite.track.settings.tracker.max_points;
    if (tracking.has("max_points") && count > 0)
      suite.point_counts.insert(suite.point_counts.begin(), count);
    if (count == 0 && suite.point_counts.empty() && suite.track.points.points.empty())
      fail<UsageError>("there are no points to time; pass --points, or --max-points above 0");
  }
};

}  // namespace

Action add_bench(const Flags& flags) {
  const auto command = std::make_shared<BenchCommand>();
  bench::Suite& suite = command->suite;
  flags.positional("INPUT", command->input, "A video or images; the demo scene if left out", false);
  flags.toggle("--json", command->json, "Print JSON and not a table");
  flags.path("--truth", command->truth,
             "CSV of frame, id, x, y, visible: score accuracy, not speed");
  flags.numbers("--counts", suite.point_counts, 1, 1'000'000, "Point counts to sweep over");
  flags.text("--sizes", "WxH,WxH", "Sizes of the demo scene to sweep over",
             [&suite](const std::string& text) {
               for (const std::string& size : split(text, ','))
                 suite.sizes.push_back(parse_size("--sizes", size));
             });
  flags.choices("--stages", {"tracker", "upload+tracker", "end-to-end", "flow"}, suite.stages,
                "What to measure (all)");
  flags.toggle("--no-opencv", "Leave OpenCV out", [&suite](bool on) { suite.with_opencv = !on; });
  flags.number("--seconds", command->seconds, 0, 3600, "For each measurement in memory (0.5)");
  command->tracking.add(flags, /*for_bench=*/true);
  add_reading_flags(flags, suite.run);
  add_compute_flags(flags, suite.run);
  return [command] { return command->run(); };
}

}  // namespace flowtrack::cli
