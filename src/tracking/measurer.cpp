#include "tracking/measurer.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include <utility>
#include "core/option_table.hpp"

namespace flowtrack {
namespace {

auto key_of(const Measure& row) { return std::pair{row.kind, row.id}; }

}  // namespace

Measurer::Measurer(int height, const MeasureOptions& options, double sample_aspect)
    : bottom_{height - 0.5}, smoothing_{options.smoothing} {
  const auto& [from, to, length, unit] = options.scale;
  unit_down_ = length / std::hypot(sample_aspect * (to.x - from.x), to.y - from.y);
  unit_across_ = sample_aspect * unit_down_;
}

std::vector<Measure> Measurer::add(const TrackedFrame& frame) {
  const bool is_new = std::exchange(last_index_, frame.index) != frame.index;
  Rows& rows = is_new ? frames_.emplace_back() : frames_.back();
  const auto add_row = [&](Subject kind, std::int64_t id, Vec2 place) {
    rows.push_back({frame.index, frame.time, kind, id, unit_across_ * (place.x + 0.5),
                    unit_down_ * (bottom_ - place.y), NAN, NAN, NAN, NAN, NAN});
  };
  for (const Track& track : frame) {
    if (track.added) add_row(Subject::point, track.id, track.position);
  }
  for (const TrackedObject& object : frame.objects)
    add_row(Subject::object, object.id, object.position);
  std::ranges::sort(rows, {}, key_of);
  return std::ssize(frames_) > next_ + smoothing_ ? release() : Rows{};
}

std::vector<Measure> Measurer::finish() {
  Rows rest;
  while (next_ < std::ssize(frames_)) std::ranges::copy(release(), std::back_inserter(rest));
  return rest;
}

Measurer::Rows Measurer::release() {
  Rows rows = frames_[next_];
  for (Measure& row : rows) differentiate(row);
  if (next_ < smoothing_) {
    ++next_;
  } else {
    frames_.pop_front();
  }
  return rows;
}

/// By the least-squares parabola through as many rows before it as after it, so that nothing lags.
void Measurer::differentiate(Measure& row) const {
  const auto in_frame = [&](int frame) -> const Measure* {
    if (frame < 0 || frame >= std::ssize(frames_)) return nullptr;
    const auto found = std::ranges::lower_bound(frames_[frame], key_of(row), {}, key_of);
    return found != frames_[frame].end() && key_of(*found) == key_of(row) ? &*found : nullptr;
  };
  cv::Matx33d normal{1, 0, 0, 0, 0, 0, 0, 0, 0};
  cv::Matx32d sums;
  double tick = 0;  // the unit of time, which keeps the sums near 1
  int reach = 0;
  for (; reach < smoothing_; ++reach) {
    const std::array sides{in_frame(next_ - reach - 1), in_frame(next_ + reach + 1)};
    if (sides[0] == nullptr || sides[1] == nullptr) break;
    if (reach == 0) tick = (sides[1]->time - sides[0]->time) / 2;
    for (const Measure* other : sides) {
      const double t = (other->time - row.time) / tick;
      const cv::Matx31d powers{1, t, t * t / 2};
      normal += powers * powers.t();
      sums += powers * cv::Matx12d{other->x - row.x, other->y - row.y};
    }
  }
  if (reach == 0) return;
  const cv::Matx32d parabola = normal.inv() * sums;
  row.vx = parabola(1, 0) / tick;
  row.vy = parabola(1, 1) / tick;
  row.speed = std::hypot(row.vx, row.vy);
  if (reach == 1) return;
  row.ax = parabola(2, 0) / tick / tick;
  row.ay = parabola(2, 1) / tick / tick;
}

std::vector<Measure> measure(const Tracks& tracks, int height, const MeasureOptions& options,
                             double sample_aspect) {
  validate({.measure = options});
  Measurer measurer{height, options, sample_aspect};
  std::vector<Measure> rows;
  for (const auto& [index, frame] : tracks.frames())
    std::ranges::copy(measurer.add(frame), std::back_inserter(rows));
  std::ranges::copy(measurer.finish(), std::back_inserter(rows));
  return rows;
}

}  // namespace flowtrack
