#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "flowtrack/tracker.hpp"

namespace flowtrack::bench {

/// cv::calcOpticalFlowPyrLK with each pyramid built once. A point ends when that fails, when it
/// leaves the picture, or when it misses its start by more than any backward limit.
class OpenCvTracker {
 public:
  /// Takes the window, the levels, the stopping rule and the backward limit.
  explicit OpenCvTracker(const TrackerOptions& options);

  /// Follows the points into `gray`.
  void track(const cv::Mat& gray);
  /// In the picture that was last tracked.
  void add(std::int64_t id, Vec2 position);
  void clear();

  [[nodiscard]] std::size_t size() const { return points_.size(); }
  [[nodiscard]] std::vector<Track> tracks() const;

 private:
  void follow(const cv::Size& picture);

  cv::Size window_;
  int top_level_;
  cv::TermCriteria until_;
  double backward_limit_;
  std::vector<cv::Mat> before_, now_;
  std::vector<cv::Point2f> points_, moved_, back_;
  std::vector<std::uint8_t> found_, found_back_;
  std::vector<std::int64_t> ids_;
};

}  // namespace flowtrack::bench
