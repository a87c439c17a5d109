#include "cli/batch_command.hpp"

#include <fmt/ranges.h>

#include "cli/option_flags.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "core/fail.hpp"
#include "core/log.hpp"

namespace flowtrack::cli {
namespace {

int run_here(const batch::Options& options) {
  const std::vector<batch::Item> items = batch::plan(options, signal_stop());
  batch::WorkQueue queue{options, items};
  const batch::Workers workers{options, items, {}, queue, signal_stop()};
  log().info("{} video{}, {}", items.size(), items.size() == 1 ? "" : "s", workers.description());
  return supervise(queue, items.size(), [&] {
    return BatchProgress{workers.is_done(), workers.frames(), workers.bytes_in_hand()};
  });
}

BatchProgress show_until_done(const batch::WorkQueue& queue, std::size_t items,
                              const std::function<BatchProgress()>& poll) {
  ProgressBar bar;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds{2})) {
    const BatchProgress now = poll();
    if (now.done) return now;
    const auto totals = queue.totals();
    const double bytes =
        static_cast<double>(totals.bytes_finished) + static_cast<double>(now.bytes_in_hand);
    bar.show(bytes / std::max(static_cast<double>(totals.bytes), 1.0), now.frames,
             fmt::format("{} of {} files", totals.finished, items));
  }
}

}  // namespace

int supervise(const batch::WorkQueue& queue, std::size_t items,
              const std::function<BatchProgress()>& poll) {
  const Clock::time_point start = Clock::now();
  const std::int64_t frames = show_until_done(queue, items, poll).frames;
  const double seconds = seconds_since(start);
  queue.write_report(frames, seconds);

  const auto totals = queue.totals();
  std::vector<std::string> counts;
  for (const auto& [outcome, count] : totals.outcomes)
    counts.push_back(fmt::format("{} {}", count, outcome));
  log().info("{}; {} frames in {:.1f} s ({:.0f} fps)", fmt::join(counts, ", "), frames, seconds,
             static_cast<double>(frames) / seconds);
  if (totals.older > 0) {
    log().warn(
        "{} of the videos kept outputs that an older version of flowtrack made; pass --redo-older "
        "to make them again",
        totals.older);
  }
  if (signal_exit_code() != 0) return signal_exit_code();
  const bool all_tried = totals.finished == items && !totals.outcomes.contains("stopped");
  return totals.outcomes.contains("failed") || !all_tried ? kFailed
         : totals.outcomes.contains("damaged")            ? kDamaged
                                                          : kDone;
}

Action add_batch_flags(const Flags& flags, std::function<int(const batch::Options&)> run) {
  using namespace group;
  const auto option_flags =
      std::make_shared<OptionFlags>(flags, (kTrackRun | kFlowRun) & ~(kLive | kOneGpu));
  const auto batch = std::make_shared<batch::Options>();
  batch::Options& options = *batch;
  options.outputs.clear();
  std::vector<std::string_view> kinds;
  for (const batch::OutputKind& kind : batch::output_kinds()) kinds.push_back(kind.name);
  flags.positionals("INPUT", options.inputs, "Videos, and folders to search for them", false);
  flags.path("--list", options.list, "Text file of more inputs, one a line");
  flags.path("--out-dir", options.out_dir, "Where the outputs go, in the inputs' own tree", "DIR");
  flags.choices("--outputs", kinds, options.outputs,
                "What to write for each video (video, and tracks or objects)");
  flags.toggle("--overwrite", options.run.outputs.overwrite,
               "Replace outputs that were changed, or came from other inputs or options");
  flags.toggle("--redo-older", options.redoes_older,
               "Make outputs again that an older version of flowtrack finished");
  flags.number("--jobs", 0, 256, true, "Videos at once in this process; 0 is automatic",
               [&options](double jobs) { options.jobs = static_cast<int>(jobs); });
  flags.numbers("--devices", options.devices, 0, 1023, "GPUs to spread them over (all)");
  return [option_flags, batch, run = std::move(run)] {
    if (batch->inputs.empty() && batch->list.empty())
      fail<UsageError>("name some videos or folders, or a --list of them");
    if (batch->out_dir.empty()) fail<UsageError>("--out-dir is required");
    option_flags->apply_to(batch->run);
    if (batch->outputs.empty()) batch->outputs = batch::usual_outputs(batch->run);
    return run(*batch);
  };
}

Action add_batch(const Flags& flags) { return add_batch_flags(flags, run_here); }

}  // namespace flowtrack::cli
