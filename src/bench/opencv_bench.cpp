#include "bench/opencv_bench.hpp"

#include <opencv2/video/tracking.hpp>

#include "core/thread_pool.hpp"
#include "flowtrack/opencv.hpp"

namespace flowtrack::bench {
namespace {

class OpenCvTracker {
 public:
  explicit OpenCvTracker(const Workload& workload) : workload_{workload} {}

  void restart(const Frame& frame) {
    ids_.clear();
    points_.clear();
    for (const Vec2 point : workload_.points) {
      ids_.push_back(std::ssize(points_));
      points_.emplace_back(point.x, point.y);
    }
    cv::buildOpticalFlowPyramid(as_mat(frame), before_, window_, top_level_);
  }

  void track(const Frame& frame) {
    const auto limit = static_cast<float>(options_.backward_limit);
    cv::buildOpticalFlowPyramid(as_mat(frame), now_, window_, top_level_);
    if (points_.empty()) return;
    cv::calcOpticalFlowPyrLK(before_, now_, points_, moved_, found_, cv::noArray(), window_,
                             top_level_, until_);
    if (limit > 0)
      cv::calcOpticalFlowPyrLK(now_, before_, moved_, back_, found_back_, cv::noArray(), window_,
                               top_level_, until_);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < points_.size(); ++i) {
      const bool inside = cv::Rect{0, 0, frame.width, frame.height}.contains(moved_[i]);
      if (found_[i] == 0 || !inside ||
          (limit > 0 && (found_back_[i] == 0 || cv::norm(back_[i] - points_[i]) > limit)))
        continue;
      ids_[kept] = ids_[i];
      points_[kept++] = moved_[i];
    }
    points_.resize(kept);
    std::swap(before_, now_);
  }

  [[nodiscard]] std::size_t size() const { return points_.size(); }

  void report(int frame, ErrorMeter& meter) const {
    for (std::size_t i = 0; i < points_.size(); ++i)
      meter.add(frame, ids_[i], {points_[i].x, points_[i].y});
  }

 private:
  static constexpr int kUsualLevels = 4;

  const Workload& workload_;
  const TrackerOptions& options_ = workload_.options;
  cv::Size window_{options_.window, options_.window};
  int top_level_ = (options_.levels > 0 ? options_.levels : kUsualLevels) - 1;
  cv::TermCriteria until_{cv::TermCriteria::COUNT | cv::TermCriteria::EPS, options_.iterations,
                          options_.epsilon};
  std::vector<cv::Mat> before_, now_;
  std::vector<cv::Point2f> points_, moved_, back_;
  std::vector<std::uint8_t> found_, found_back_;
  std::vector<std::int64_t> ids_;
};

}  // namespace

Measurement measure_opencv(const Workload& workload, int threads, const Budget& budget) {
  cv::setNumThreads(threads > 0 ? threads : available_cores());
  const Clip& clip = workload.clip;
  Measurement result = workload.describe("tracker", "opencv");
  OpenCvTracker tracker{workload};
  if (clip.truth() != nullptr) {
    ErrorMeter meter{*clip.truth()};
    for (int frame = 0; frame < clip.size(); ++frame) {
      frame == 0 ? tracker.restart(clip.on_host(0)) : tracker.track(clip.on_host(frame));
      tracker.report(frame, meter);
    }
    result.error_px = meter.median();
  }

  Samples live;
  int step = 0;
  set_latency(result, budget.sample([&](int) {
    if (step % (2 * clip.size() - 2) == 0) tracker.restart(clip.on_host(step++));
    const Clock::time_point start = Clock::now();
    tracker.track(clip.on_host(step++));
    live.add(static_cast<double>(tracker.size()));
    return seconds_since(start);
  }));
  result.live_points = live.percentile(0.5);
  return result;
}

}  // namespace flowtrack::bench
