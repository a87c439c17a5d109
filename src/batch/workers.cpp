#include "batch/workers.hpp"

#include <utility>

#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/secrets.hpp"
#include "flowtrack/run.hpp"

namespace flowtrack::batch {
namespace {

void require_file(const std::filesystem::path& input) {
  std::error_code error;
  const auto status = std::filesystem::status(input, error);
  if (is_regular_file(status)) return;
  if (is_directory(status)) {
    const std::filesystem::directory_iterator again{input, error};
    fail("cannot read {}: {}", input.string(), error ? error.message() : "it could not be listed");
  }
  fail("cannot open {}: {}", input.string(),
       looks_like_url(input.native()) ? "a batch takes files; use `flowtrack track` for a URL"
       : error                        ? error.message()
                                      : "it is not a regular file");
}

}  // namespace

Workers::Workers(const Options& options, std::span<const Item> items, Share share,
                 Dispatcher& dispatcher, const Stop& stop)
    : options_{options}, items_{items}, dispatcher_{dispatcher}, stop_{stop} {
  const Allocation allocation = allocate_hardware(options, items.size(), share);
  description_ = allocation.description;
  working_ = static_cast<int>(allocation.jobs.size());
  try {
    for (const RunOptions& job : allocation.jobs) threads_.emplace_back([this, job] { work(job); });
  } catch (const std::system_error&) {
    // Those that did start are at work, and take the others' videos too.
    if (threads_.empty()) throw;
    working_ -= static_cast<int>(allocation.jobs.size() - threads_.size());
  }
}

void Workers::work(const RunOptions& options) {
  while (const auto index = stop_.requested() ? std::nullopt : dispatcher_.take()) {
    Json outcome{{"input", items_[*index].input.string()}};
    try {
      outcome.update(process(items_[*index], options));
    } catch (const std::exception& error) {
      outcome.update({{"outcome", "failed"}, {"reason", error.what()}});
    }
    dispatcher_.finish(*index, outcome);
  }
  --working_;
}

Json Workers::process(const Item& item, const RunOptions& options) {
  require_file(item.input);
  Receipt receipt{options_, item};
  const std::vector<std::string> missing = receipt.missing();
  std::filesystem::create_directories((options_.out_dir / item.name).parent_path());
  if (!missing.empty()) {
    const Report report = make(item, options, missing, receipt);
    if (report.stopped) return {{"outcome", "stopped"}};
  }

  const Json report = receipt.report();
  const bool damaged = report.is_object() && report.value("outcome", "") == "damaged";
  Json outcome{{"outcome", damaged ? "damaged" : missing.empty() ? "skipped" : "done"}};
  if (damaged)
    outcome["reason"] = fmt::format("{} is damaged or was cut off ({})", item.input.string(),
                                    report.value("damage", ""));
  for (const std::string& kind : options_.outputs) {
    const std::string output = output_path(options_, item, kind).string();
    outcome["outputs"].push_back(output);
    if (receipt.is_older(kind)) outcome["from_older_version"].push_back(output);
    for (const Json& warning : receipt.warnings(kind)) {
      outcome["warnings"].push_back(warning);
      if (std::ranges::count(missing, kind) == 0) log().warn("{}", warning.get<std::string>());
    }
  }
  outcome["report"] = report;
  return outcome;
}

Report Workers::make(const Item& item, RunOptions options, const std::vector<std::string>& kinds,
                     Receipt& receipt) {
  options = run_for(options_, std::move(options), item, kinds);
  options.outputs.overwrite = true;  // the receipt has judged that
  options.outputs.keep_if_stopped = false;

  std::int64_t frames = 0;
  std::int64_t bytes = 0;
  const auto count = [&](std::int64_t frames_now, double share) {
    const auto bytes_now =
        static_cast<std::int64_t>(std::clamp(share, 0.0, 1.0) * static_cast<double>(item.bytes));
    frames_ += frames_now - std::exchange(frames, frames_now);
    bytes_in_hand_ += bytes_now - std::exchange(bytes, bytes_now);
  };
  const auto on_progress = [&](const Progress& now) {
    count(now.frames, now.media_seconds / now.expected_seconds.value_or(INFINITY));
  };
  try {
    Report report = run(item.input.string(), options,
                        {.stop = &stop_, .on_progress = on_progress, .before_commit = [&] {
                           receipt.claim(kinds);
                         }});
    count(report.frames.processed, 0);
    if (!report.stopped) receipt.confirm(kinds, to_json(report, options));
    return report;
  } catch (...) {
    count(frames, 0);
    throw;
  }
}

}  // namespace flowtrack::batch
