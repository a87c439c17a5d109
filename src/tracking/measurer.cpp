#include "tracking/measurer.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include <span>
#include <utility>
#include "core/option_table.hpp"

namespace flowtrack {
namespace {

auto key_of(const Measure& row) { return std::pair{row.kind, row.id}; }

/// Of a position, from the median fourth difference, which smooth motion and one bounce leave
/// alone.
double noise_in(std::span<const Measure> rows) {
  constexpr double kMedianInSigmas = 5.64;
  std::vector<double> sizes;
  for (std::size_t i = 4; i < rows.size(); ++i) {
    for (const auto axis : {&Measure::x, &Measure::y}) {
      const auto at = [&](std::size_t back) { return rows[i - back].*axis; };
      sizes.push_back(std::abs(at(0) - 4 * at(1) + 6 * at(2) - 4 * at(3) + at(4)));
    }
  }
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[sizes.size() / 2] / kMedianInSigmas;
}

/// The last of ever smoother estimates that agrees with all before it, within their noise. So a
/// steady fall is smoothed widely, and a bounce or a quick swing is not flattened. The rule is
/// Goldenshluger and Nemirovski's intersection of confidence intervals (1997).
struct Smoothest {
  void offer(cv::Vec2d estimate, double sigma) {
    constexpr double kSigmas = 2.5;
    for (int axis = 0; axis < 2; ++axis) {
      low[axis] = std::max(low[axis], estimate[axis] - kSigmas * sigma);
      high[axis] = std::min(high[axis], estimate[axis] + kSigmas * sigma);
    }
    if (low[0] <= high[0] && low[1] <= high[1]) value = estimate;
  }

  cv::Vec2d value{NAN, NAN};
  cv::Vec2d low{-INFINITY, -INFINITY};
  cv::Vec2d high{INFINITY, INFINITY};
};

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

/// As many rows before it as after it, so that nothing lags.
std::vector<Measure> Measurer::rows_around(const Measure& row) const {
  const auto in_frame = [&](int frame) -> const Measure* {
    if (frame < 0 || frame >= std::ssize(frames_)) return nullptr;
    const auto found = std::ranges::lower_bound(frames_[frame], key_of(row), {}, key_of);
    return found != frames_[frame].end() && key_of(*found) == key_of(row) ? &*found : nullptr;
  };
  int reach = 0;
  while (reach < smoothing_ && in_frame(next_ - reach - 1) != nullptr &&
         in_frame(next_ + reach + 1) != nullptr)
    ++reach;
  Rows rows;
  for (int frame = next_ - reach; frame <= next_ + reach; ++frame) rows.push_back(*in_frame(frame));
  return rows;
}

/// By least-squares parabolas through ever more of the rows around it.
void Measurer::differentiate(Measure& row) const {
  constexpr double kLeastNoise = 0.2;  // pixels; compression errs alike in successive frames
  const Rows rows = rows_around(row);
  const std::size_t middle = rows.size() / 2;
  if (middle == 0) return;
  const double noise = std::max(noise_in(rows), kLeastNoise * unit_down_);
  const double tick = (rows[middle + 1].time - rows[middle - 1].time) / 2;  // keeps the sums near 1
  cv::Matx33d normal{1, 0, 0, 0, 0, 0, 0, 0, 0};
  cv::Matx32d sums;
  Smoothest velocity;
  Smoothest acceleration;
  for (std::size_t reach = 1; reach <= middle; ++reach) {
    for (const Measure& other : {rows[middle - reach], rows[middle + reach]}) {
      const double t = (other.time - row.time) / tick;
      const cv::Matx31d powers{1, t, t * t / 2};
      normal += powers * powers.t();
      sums += powers * cv::Matx12d{other.x - row.x, other.y - row.y};
    }
    const cv::Matx33d covariance = normal.inv();
    const cv::Matx32d parabola = covariance * sums;
    velocity.offer({parabola(1, 0), parabola(1, 1)}, noise * std::sqrt(covariance(1, 1)));
    if (reach > 1)
      acceleration.offer({parabola(2, 0), parabola(2, 1)}, noise * std::sqrt(covariance(2, 2)));
  }
  row.vx = velocity.value[0] / tick;
  row.vy = velocity.value[1] / tick;
  row.speed = std::hypot(row.vx, row.vy);
  row.ax = acceleration.value[0] / tick / tick;
  row.ay = acceleration.value[1] / tick / tick;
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
