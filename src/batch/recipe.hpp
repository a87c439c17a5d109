// What an output of a batch is made from, and whether a receipt tells of the same.
#pragma once

#include <nlohmann/json.hpp>

#include "batch/plan.hpp"
#include "pipeline/report_json.hpp"

namespace flowtrack::batch {

/// A file's size, time of change and a checksum of samples of it. Null if there is no such file.
Json fingerprint(const std::filesystem::path& file);
/// Whether `now` agrees with all that `stored` holds, which may lack the checksum.
bool is_same_fingerprint(const Json& stored, const Json& now);

/// The options that decide an output's content. Hardware doesn't, so a batch may change machines.
class Recipe {
 public:
  Recipe(const RunOptions& options, const OutputKind& kind);

  [[nodiscard]] const Json& values() const { return values_; }
  /// The keys whose values are not this version's defaults.
  [[nodiscard]] Json chosen() const;

  /// Whether a receipt with these values and chosen keys asked for the same. Its version may have
  /// had other options, and other defaults.
  [[nodiscard]] bool matches(const Json& values, const Json& chosen) const;

 private:
  Json values_;
  Json defaults_;
  Json preset_;  ///< of the preset that the options build on
};

/// The keys of `values` that differ from those in `defaults`, or are not among them.
Json keys_that_differ(const Json& values, const Json& defaults);

}  // namespace flowtrack::batch
