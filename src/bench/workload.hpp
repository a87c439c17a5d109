// What flowtrack and its peer are both given, and how both are scored.
#pragma once

#include <map>
#include <vector>

#include "bench/loop.hpp"
#include "bench/measurement.hpp"

namespace flowtrack::bench {

struct Workload {
  const Loop& clip;
  std::string preset;
  /// With `max_points` above zero, points are detected and replenished; otherwise just `points`
  /// are followed.
  TrackerOptions options;
  std::vector<Vec2> points;

  [[nodiscard]] bool follows_added_points() const { return options.max_points == 0; }
  /// A row of the results that lacks only its figures.
  [[nodiscard]] Measurement describe(std::string stage, std::string engine) const;
};

/// Follows errors against the demo's true motion.
class ErrorMeter {
 public:
  explicit ErrorMeter(const DemoScene& truth) : truth_{truth} {}
  void add(int frame, std::int64_t id, Vec2 position);
  [[nodiscard]] std::optional<double> median() const;

 private:
  const DemoScene& truth_;
  std::map<std::int64_t, std::pair<int, Vec2>> births_;
  Samples errors_;
};

}  // namespace flowtrack::bench
