#include "batch/work_queue.hpp"

#include <fstream>
#include <utility>

#include "core/log.hpp"
#include "core/output_file.hpp"

namespace flowtrack::batch {

WorkQueue::WorkQueue(const Options& options, std::span<const Item> items)
    : options_{options},
      items_{items},
      lock_{claim_out_dir(options.out_dir)},
      outcomes_(items.size()) {
  for (const Item& item : items) totals_.bytes += item.bytes;
  if (!may_write_report()) throw OutputExists{report_path().string()};
}

std::filesystem::path WorkQueue::report_path() const { return options_.out_dir / "report.json"; }

/// Only a batch's own report is replaced without asking.
bool WorkQueue::may_write_report() const {
  if (options_.run.outputs.overwrite || !std::filesystem::exists(report_path())) return true;
  const Json report = Json::parse(std::ifstream{report_path()}, nullptr, false);
  const std::array keys{"format_version", "frames", "seconds", "outcomes", "files"};
  return report.size() == keys.size() &&
         std::ranges::all_of(keys, [&](const char* key) { return report.contains(key); });
}

std::optional<std::size_t> WorkQueue::take() {
  const std::lock_guard lock{mutex_};
  return next_ < items_.size() ? std::optional{next_++} : std::nullopt;
}

void WorkQueue::finish(std::size_t item, const Json& outcome) {
  const std::string name = outcome.at("outcome");
  if (outcome.contains("reason")) log().warn("{}", outcome["reason"].get<std::string>());
  log().debug("{}: {}", items_[item].input.string(), name);
  const std::lock_guard lock{mutex_};
  outcomes_[item] = to_text(outcome, false);
  ++totals_.finished;
  totals_.older += outcome.count("from_older_version");
  totals_.bytes_finished += items_[item].bytes;
  ++totals_.outcomes[name];
}

WorkQueue::Totals WorkQueue::totals() const {
  const std::lock_guard lock{mutex_};
  return totals_;
}

void WorkQueue::write_report(std::int64_t frames, double seconds) const {
  const std::lock_guard lock{mutex_};
  std::map<std::filesystem::path, std::size_t> by_name;
  for (std::size_t i = 0; i < items_.size(); ++i) by_name[items_[i].name] = i;

  // A line a file, so that the report of a large batch is never in memory as a tree.
  OutputFile file{report_path(), may_write_report()};
  file.write(fmt::format(
      R"({{"format_version": 1, "frames": {}, "seconds": {:.3f}, "outcomes": {}, "files": [)",
      frames, seconds, Json(totals_.outcomes).dump()));
  for (const char* separator = "\n"; const auto& [name, item] : by_name) {
    const std::string& outcome = outcomes_[item];
    file.write(
        std::exchange(separator, ",\n") +
        (!outcome.empty()
             ? outcome
             : to_text({{"input", items_[item].input.string()}, {"outcome", "pending"}}, false)));
  }
  file.write("\n]}\n");
  file.commit();
}

}  // namespace flowtrack::batch
