#pragma once

#include "kernels/points/state.hpp"
#include "tracking/frame_ring.hpp"

namespace flowtrack {

/// All device memory whose size follows the number of points.
class PointTable {
 public:
  /// It has no rows.
  PointTable() = default;

  /// The points that `smaller` has after frame `index`, and vacant rows up to `rows`. No work on
  /// `smaller` may be unfinished.
  PointTable(const PointTable& smaller, std::int64_t index, int rows, bool anchors, Device& device,
             Stream& stream);

  [[nodiscard]] int rows() const { return rows_; }

  /// Gives `state` the arrays for frame `index`.
  void bind(kernels::State& state, std::int64_t index) const;

 private:
  [[nodiscard]] kernels::Point* after(std::int64_t index) const {
    return tables_[(index + kRingSize) % kRingSize];
  }

  int rows_ = 0;
  std::array<kernels::Point*, kRingSize> tables_{};
  kernels::Point* followed_ = nullptr;
  kernels::TrackState* tracks_ = nullptr;
  kernels::TrackPatches* patches_ = nullptr;
  kernels::Step* steps_ = nullptr;
  kernels::Match* matches_ = nullptr;
  kernels::Search* searches_ = nullptr;
  Arena memory_;
};

}  // namespace flowtrack
