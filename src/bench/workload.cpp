#include "bench/workload.hpp"

#include <cmath>

namespace flowtrack::bench {

Measurement Workload::describe(std::string stage, std::string engine) const {
  const int count = follows_added_points() ? static_cast<int>(points.size()) : options.max_points;
  return {std::move(stage), std::move(engine), preset, clip.width(), clip.height(), count};
}

void ErrorMeter::add(int frame, std::int64_t id, Vec2 position) {
  const auto [birth, is_new] = births_.try_emplace(id, frame, position);
  const auto truth =
      is_new ? std::nullopt : truth_.follow(birth->second.second, birth->second.first, frame);
  if (truth) errors_.add(std::hypot(truth->x - position.x, truth->y - position.y));
}

std::optional<double> ErrorMeter::median() const {
  return errors_.size() > 0 ? std::optional{errors_.percentile(0.5)} : std::nullopt;
}

}  // namespace flowtrack::bench
