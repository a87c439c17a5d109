#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/stopwatch.hpp"
#include "flowtrack/report.hpp"
#include "flowtrack/stop.hpp"

namespace flowtrack::bench {

/// One row of the results.
struct Measurement {
  std::string stage;   ///< tracker, upload+tracker, end-to-end, flow or box
  std::string engine;  ///< cuda, cpu or opencv
  std::string preset;
  int width = 0;
  int height = 0;
  int points = 0;
  double live_points = 0;  ///< the median over the frames that were timed
  double seconds_per_frame = 0;
  double median_latency = 0;
  double p99_latency = 0;
  std::optional<double> error_px;  ///< median over the clip, against the demo's true motion
  std::vector<StageTime> parts;    ///< seconds a frame
  std::int64_t samples = 0;        ///< behind the latencies
  std::string output;              ///< of an end-to-end run: tracks, video or flow

  /// The slowest of `parts`, or nothing.
  [[nodiscard]] std::string limit() const;
};

/// Durations of one frame each.
class Samples {
 public:
  void add(double seconds) { seconds_.push_back(seconds); }
  [[nodiscard]] int size() const { return static_cast<int>(seconds_.size()); }
  [[nodiscard]] double percentile(double share) const;

 private:
  std::vector<double> seconds_;
};

/// How long one measurement may take.
struct Budget {
  double seconds = 1;
  const Stop& stop;

  /// Calls `step(i)` for i = 0, 1, ..., and keeps the time that it returns, warm-up apart.
  Samples sample(const std::function<double(int)>& step) const;
};

void set_latency(Measurement& measurement, const Samples& samples);

std::string table_heading();
std::string table_row(const Measurement& measurement);
std::string to_json_text(const std::vector<Measurement>& measurements);

}  // namespace flowtrack::bench
