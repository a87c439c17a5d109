#include "bench/opencv_tracker.hpp"

#include <opencv2/video/tracking.hpp>

namespace flowtrack::bench {
namespace {

constexpr int kUsualLevels = 4;

}  // namespace

OpenCvTracker::OpenCvTracker(const TrackerOptions& options)
    : window_{options.window, options.window},
      top_level_{(options.levels > 0 ? options.levels : kUsualLevels) - 1},
      until_{cv::TermCriteria::COUNT | cv::TermCriteria::EPS, options.iterations, options.epsilon},
      backward_limit_{options.backward_limit} {}

void OpenCvTracker::track(const cv::Mat& gray) {
  cv::buildOpticalFlowPyramid(gray, now_, window_, top_level_);
  if (!points_.empty()) follow(gray.size());
  std::swap(before_, now_);
}

void OpenCvTracker::follow(const cv::Size& picture) {
  cv::calcOpticalFlowPyrLK(before_, now_, points_, moved_, found_, cv::noArray(), window_,
                           top_level_, until_);
  if (backward_limit_ > 0)
    cv::calcOpticalFlowPyrLK(now_, before_, moved_, back_, found_back_, cv::noArray(), window_,
                             top_level_, until_);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const bool inside = cv::Rect{{}, picture}.contains(moved_[i]);
    if (found_[i] == 0 || !inside ||
        (backward_limit_ > 0 &&
         (found_back_[i] == 0 || cv::norm(back_[i] - points_[i]) > backward_limit_)))
      continue;
    ids_[kept] = ids_[i];
    points_[kept++] = moved_[i];
  }
  points_.resize(kept);
  ids_.resize(kept);
}

void OpenCvTracker::add(std::int64_t id, Vec2 position) {
  ids_.push_back(id);
  points_.emplace_back(position.x, position.y);
}

void OpenCvTracker::clear() {
  ids_.clear();
  points_.clear();
}

std::vector<Track> OpenCvTracker::tracks() const {
  std::vector<Track> tracks(size());
  for (std::size_t i = 0; i < size(); ++i) tracks[i] = {ids_[i], {points_[i].x, points_[i].y}};
  return tracks;
}

}  // namespace flowtrack::bench
