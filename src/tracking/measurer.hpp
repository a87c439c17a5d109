#pragma once

#include <deque>

#include "flowtrack/measures.hpp"

namespace flowtrack {

/// `measure` for frames as they come. It keeps only those that its derivatives need.
class Measurer {
 public:
  Measurer(int height, const MeasureOptions& options, double sample_aspect);

  /// Returns the rows of the frame that is `smoothing` before this one, if there is one. The last
  /// frame may come again, with more rows.
  std::vector<Measure> add(const TrackedFrame& frame);
  /// Returns the rows that are left.
  std::vector<Measure> finish();

 private:
  /// In order of kind and id.
  using Rows = std::vector<Measure>;

  Rows release();
  [[nodiscard]] Rows rows_around(const Measure& row) const;
  void differentiate(Measure& row) const;

  double bottom_;
  double unit_across_ = 1;  ///< the length of a pixel
  double unit_down_ = 1;
  int smoothing_;
  std::deque<Rows> frames_;
  std::optional<std::int64_t> last_index_;
  int next_ = 0;  ///< of `frames_`, the one to release
};

}  // namespace flowtrack
