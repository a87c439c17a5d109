// Flags that several commands have.
#pragma once

#include "cli/flags.hpp"
#include "pipeline/flow_run.hpp"
#include "pipeline/track_run.hpp"

namespace flowtrack::cli {

void add_compute_flags(const Flags& flags, RunOptions& options, bool one_device = true);
void add_reading_flags(const Flags& flags, RunOptions& options);
void add_view_flags(const Flags& flags, FlowRunOptions& options);
void add_encoding_flags(const Flags& flags, RunOptions& options);
/// All that a run on one input takes, whatever it computes.
void add_run_flags(const Flags& flags, RunOptions& options, bool& show);

/// The tracker's settings, from a preset, then a file, then flags; and the points and the mask.
class TrackingFlags {
 public:
  /// A benchmark has no mask, and no choice of drawing.
  void add(const Flags& flags, bool for_bench = false);
  /// Reads the files that were named.
  [[nodiscard]] TrackOptions resolve() const;

  /// The preset that was named; "custom" if options were changed; empty if neither.
  [[nodiscard]] std::string settings_name() const {
    return !config_.empty() || given_.size() > given_.count("max_points") ? "custom" : preset_;
  }
  [[nodiscard]] bool has(std::string_view key) const { return given_.contains(key); }

 private:
  std::string preset_;
  std::filesystem::path config_;
  std::filesystem::path points_;
  std::filesystem::path mask_;
  std::map<std::string_view, Setting::Value> given_;
};

}  // namespace flowtrack::cli
