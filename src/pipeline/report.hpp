#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "core/settings.hpp"
#include "pipeline/pipeline.hpp"

namespace flowtrack {

struct PointTotals {
  std::int64_t tracks = 0;  ///< born
  std::int64_t rows = 0;
  std::map<EventKind, std::int64_t> events;
};

/// How a run went.
struct Report {
  std::string input;
  int width = 0;
  int height = 0;
  bool live = false;
  bool stopped = false;  ///< before the input's end
  Backend backend = Backend::cpu;
  std::string device;
  std::string encoder;
  std::vector<std::string> outputs;
  media::InputStatus status;
  PipelineTotals totals;
  double seconds = 0;
  std::optional<Settings> settings;  ///< of a run that tracks points
  PointTotals points;

  [[nodiscard]] std::int64_t frames_dropped() const {
    return totals.progress.dropped + status.skipped;
  }
};

using Json = nlohmann::ordered_json;

Json to_json(const Settings& settings);
Json to_json(const Report& report);
/// Indented and with a line end, or on one line. File names need not be UTF-8, so bytes that aren't
/// are replaced.
std::string to_text(const Json& json, bool indented = true);

}  // namespace flowtrack
