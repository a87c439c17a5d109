// TAP-Vid's measures, with distances in pixels of the picture scaled to 256x256.
#pragma once

#include <array>
#include <span>

#include "flowtrack/tracker.hpp"
#include "formats/truth_file.hpp"

namespace flowtrack::bench {

/// Judges the frames for which the truth has a row, after each point's first.
class Score {
 public:
  /// `truth` must outlive it. A track's id is its place there; other ids are ignored.
  Score(std::span<const TrueTrack> truth, int width, int height);

  void add(std::int64_t frame, std::span<const Track> tracks);

  /// Right rows over visible places plus wrong rows, averaged over 1, 2, 4, 8 and 16 px.
  [[nodiscard]] double average_jaccard() const;
  /// The share of the rows that are of a visible point and within 4 px.
  [[nodiscard]] double precision() const;
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t right_rows() const { return right_[kPrecisionLimit]; }
  [[nodiscard]] std::int64_t visible() const { return visible_; }

 private:
  static constexpr std::array kLimits{1, 2, 4, 8, 16};
  static constexpr std::size_t kPrecisionLimit = 2;

  std::span<const TrueTrack> truth_;
  double scale_x_;
  double scale_y_;
  std::int64_t visible_ = 0;
  std::int64_t rows_ = 0;
  std::array<std::int64_t, kLimits.size()> right_{};
};

}  // namespace flowtrack::bench
