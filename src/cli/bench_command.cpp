#include "bench/suite.hpp"
#include "bench/truth_bench.hpp"
#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "cli/signals.hpp"
#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/option_values.hpp"
#include "core/output_file.hpp"
#include "core/text.hpp"

namespace flowtrack::cli {
namespace {

using namespace group;

struct BenchCommand {
  explicit BenchCommand(const Flags& flags)
      : option_flags{flags, kTracking | kReading | kCompute | kOneGpu | kDecoding} {}

  std::string input;
  bench::Suite suite;
  OptionFlags option_flags;
  std::filesystem::path truth;
  std::optional<double> seconds;
  bool json = false;

  [[nodiscard]] bool names_a_count() const {
    return option_flags.sources().given.contains("--max-points");
  }

  /// The preset that was named; "custom" if its options were changed; empty if neither.
  [[nodiscard]] std::string preset_name() const {
    const OptionSources& sources = option_flags.sources();
    TrackerOptions unchanged = preset(sources.preset.empty() ? "accurate" : sources.preset);
    unchanged.max_points = suite.run.tracker.max_points;
    return sources.config.empty() && unchanged == suite.run.tracker ? sources.preset : "custom";
  }

  int run() {
    option_flags.apply_to(suite.run);
    suite.preset = preset_name();
    OutputFile results{"-", false};
    const std::string damage = truth.empty() ? measure_speed(results) : measure_accuracy(results);
    if (signal_exit_code() != 0 || damage.empty()) return signal_exit_code();
    log().warn("{} is damaged or was cut off ({}); the figures are for what could be read",
               suite.input.name, damage);
    return kDamaged;
  }

  /// Both return the input's first sign of damage.
  std::string measure_accuracy(OutputFile& results) {
    if (input.empty()) fail<UsageError>("--truth needs the INPUT that it is about");
    if (!suite.point_counts.empty() || !suite.sizes.empty() || !suite.stages.empty() || seconds)
      fail<UsageError>("--counts, --sizes, --stages and --seconds are for speed, not for --truth");
    suite.input = media::locate(input);
    if (!suite.run.added.points.empty())
      fail<UsageError>("--truth gives the points, so leave out --points");
    if (!names_a_count()) suite.run.tracker.max_points = 0;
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
    suite.input =
        input.empty() ? media::Location{Kind::demo, "demo", "demo", "demo"} : media::locate(input);
    const Kind kind = suite.input.kind;
    if (kind == Kind::pipe)
      fail<UsageError>("bench reads its input several times, so it cannot be a pipe");
    if (kind != Kind::demo && !suite.sizes.empty())
      fail<UsageError>("--sizes is for the demo scene; an input keeps its own size");
    if (kind == Kind::demo && suite.run.read.start > 0)
      fail<UsageError>("--start is for an input; the demo scene is measured from its first frame");
  }

  void resolve_tracking() {
    const int count = suite.run.tracker.max_points;
    if (names_a_count() && count > 0) suite.point_counts.insert(suite.point_counts.begin(), count);
    if (count == 0 && suite.point_counts.empty() && suite.run.added.points.empty())
      fail<UsageError>("there are no points to time; pass --points, or --max-points above 0");
  }
};

}  // namespace

Action add_bench(const Flags& flags) {
  const auto command = std::make_shared<BenchCommand>(flags);
  bench::Suite& suite = command->suite;
  flags.positional("INPUT", command->input, "A video or images; the demo scene if left out", false);
  flags.toggle("--json", command->json, "Print JSON and not a table");
  flags.path("--truth", command->truth,
             "CSV of frame, id, x, y, visible: score accuracy, not speed");
  flags.numbers("--counts", suite.point_counts, 1, 1'000'000, "Point counts to sweep over");
  flags.text("--sizes", "WxH,WxH", "Sizes of the demo scene to sweep over",
             [&suite](const std::string& text) {
               for (const std::string& size : split(text, ','))
                 suite.sizes.push_back(to_size("--sizes", size));
             });
  flags.choices("--stages", {"tracker", "upload+tracker", "end-to-end", "flow", "box"},
                suite.stages, "What to measure (all)");
  flags.toggle("--no-opencv", "Leave OpenCV out", [&suite](bool on) { suite.with_opencv = !on; });
  flags.number("--seconds", 0, 3600, false, "For each measurement in memory (0.5)",
               [&seconds = command->seconds](double given) { seconds = given; });
  return [command] { return command->run(); };
}

}  // namespace flowtrack::cli
