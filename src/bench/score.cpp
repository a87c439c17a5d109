#include "bench/score.hpp"

#include <algorithm>
#include <cmath>

namespace flowtrack::bench {
namespace {

constexpr double kSide = 256;

double share(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(whole, 1));
}

}  // namespace

Score::Score(std::span<const TrueTrack> truth, int width, int height)
    : truth_{truth}, scale_x_{kSide / width}, scale_y_{kSide / height} {
  for (const TrueTrack& track : truth)
    visible_ +=
        std::ranges::count_if(track, [](const auto& row) { return row.second.has_value(); }) - 1;
}

void Score::add(std::int64_t frame, std::span<const Track> tracks) {
  for (const Track& track : tracks) {
    if (track.id >= std::ssize(truth_)) continue;
    const TrueTrack& truth = truth_[track.id];
    const auto row = truth.find(frame);
    if (row == truth.end() || row == truth.begin()) continue;
    ++rows_;
    if (!row->second) continue;
    const double error = std::hypot((track.position.x - row->second->x) * scale_x_,
                                    (track.position.y - row->second->y) * scale_y_);
    for (std::size_t i = 0; i < kLimits.size(); ++i) right_[i] += error < kLimits[i] ? 1 : 0;
  }
}

double Score::average_jaccard() const {
  double sum = 0;
  for (const std::int64_t right : right_) sum += share(right, visible_ + rows_ - right);
  return sum / kLimits.size();
}

double Score::precision() const { return share(right_rows(), rows_); }

}  // namespace flowtrack::bench
