#pragma once

#include <functional>
#include <map>

#include "flowtrack/measures.hpp"
#include "render/figure.hpp"

namespace flowtrack {

/// Positions, velocities, accelerations and speed over time, and the path.
class Plot {
 public:
  /// It has colours for so many points and objects, and leaves further ones out.
  static constexpr std::size_t kMostSeries = 10;
  using Label = std::function<std::string(Subject kind, std::int64_t id)>;

  explicit Plot(std::string unit) : unit_{std::move(unit)} {}

  /// In order of frame.
  void add(const Measure& row);
  [[nodiscard]] Figure figure(const Label& label) const;

 private:
  std::string unit_;
  /// A row of NaNs stands for a gap.
  std::map<std::pair<Subject, std::int64_t>, std::vector<Measure>> series_;
};

}  // namespace flowtrack
