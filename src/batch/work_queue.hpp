#pragma once

#include <mutex>
#include <vector>

#include "batch/workers.hpp"

namespace flowtrack::batch {

/// Hands out a plan's items in order, and keeps what became of them.
class WorkQueue final : public Dispatcher {
 public:
  /// Takes the output folder for this batch.
  WorkQueue(const Options& options, std::span<const Item> items);

  std::optional<std::size_t> take() override;
  void finish(std::size_t item, const Json& outcome) override;

  struct Totals {
    std::size_t finished = 0;
    std::size_t older = 0;  ///< files that keep outputs of an older version
    std::uintmax_t bytes_finished = 0;
    std::uintmax_t bytes = 0;
    std::map<std::string, int> outcomes;
  };
  [[nodiscard]] Totals totals() const;

  void write_report(std::int64_t frames, double seconds) const;

 private:
  [[nodiscard]] std::filesystem::path report_path() const;
  [[nodiscard]] bool may_write_report() const;

  const Options& options_;
  std::span<const Item> items_;
  Descriptor lock_;
  mutable std::mutex mutex_;
  std::size_t next_ = 0;
  std::vector<std::string> outcomes_;  ///< as JSON text, which is a tenth the size
  Totals totals_;
};

}  // namespace flowtrack::batch
