// What lets a batch resume: for each file, a record of what its outputs were made from.
#pragma once

#include <nlohmann/json.hpp>

#include <vector>

#include "batch/plan.hpp"
#include "core/descriptor.hpp"
#include "pipeline/report_json.hpp"

namespace flowtrack::batch {

/// The receipt of one item, in OUT_DIR/.flowtrack. docs/formats.md describes it.
class Receipt {
 public:
  /// Reads it, if there is one.
  Receipt(const Options& options, const Item& item);

  /// The wanted kinds of output that are not there, whole and from the same input and options.
  /// Throws if one of them is in the way and is not ours to replace.
  [[nodiscard]] std::vector<std::string> missing() const;
  /// Whether an older version of flowtrack made that kind.
  [[nodiscard]] bool is_older(const std::string& kind) const;
  /// Of the run that made that output, if they are kept with it.
  [[nodiscard]] Json warnings(const std::string& kind) const;

  /// Written just before the outputs get their names, so that after a crash they are known as ours.
  void claim(const std::vector<std::string>& kinds);
  void confirm(const std::vector<std::string>& kinds, const Json& report);

  /// Of the last run that was confirmed.
  [[nodiscard]] Json report() const { return stored_.value("report", Json{}); }

 private:
  /// Empty if that kind has never been made.
  [[nodiscard]] Json entry(const std::string& kind) const;
  /// Why an output that exists is not the one that is wanted; null if it is.
  [[nodiscard]] const char* objection_to(const std::string& kind) const;
  void save() const;

  const Options& options_;
  const Item& item_;
  std::filesystem::path file_;
  Json input_;
  Json stored_;
};

/// Whether a batch has a receipt for outputs that start with `stem`, such as OUT_DIR/a/b.mov.
bool has_receipt(const std::filesystem::path& stem);

/// Makes OUT_DIR, and keeps other batches out of it for as long as the descriptor is open. Clears
/// away the temporary files that a killed batch left. Throws if another batch is at work there.
Descriptor claim_out_dir(const std::filesystem::path& out_dir);

}  // namespace flowtrack::batch
