#pragma once

#include <algorithm>
#include <vector>

#include "bench/measurement.hpp"
#include "pipeline/run.hpp"

namespace flowtrack::bench {

/// Whatever is left empty is swept over.
struct Suite {
  media::Location input;  ///< the demo, or any other
  RunOptions run;
  std::string preset;  ///< the name of `run.tracker`; empty is both presets
  std::vector<int> point_counts;
  std::vector<Size> sizes;  ///< of the demo
  std::vector<std::string> stages;
  bool with_opencv = true;
  double seconds = 0.5;  ///< for each measurement in memory

  /// For dense flow and the box. They need no points, so a suite that names some is not about them.
  [[nodiscard]] bool includes(std::string_view stage) const {
    return stages.empty() ? run.added.points.empty() && point_counts.empty()
                          : std::ranges::count(stages, stage) > 0;
  }
};

/// Calls `report` with each measurement as it is made. Returns the first sign of damage that an
/// end-to-end run met.
std::string run_suite(const Suite& suite, const Stop& stop,
                      const std::function<void(const Measurement&)>& report);

}  // namespace flowtrack::bench
