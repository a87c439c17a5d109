// Generated pictures with known motion.
#pragma once

#include <functional>
#include <map>
#include <opencv2/imgproc.hpp>
#include <vector>
#if __has_include(<opencv2/geometry.hpp>)
#include <opencv2/geometry.hpp>
#endif

#include "flowtrack/opencv.hpp"
#include "flowtrack/tracker.hpp"

namespace flowtrack::test {

/// Gray detail at several scales, which tiles the plane.
cv::Mat texture(cv::Size size, int seed);

/// Pictures that strain the kernels: noise, checkerboards of full contrast, and flat ones.
std::vector<cv::Mat> extreme_pictures(cv::Size size, int seed);

/// From a texture's coordinates to a picture's.
using Pose = cv::Matx23d;
Pose shifted(double x, double y);
/// What the picture shows of the texture.
cv::Mat view(const cv::Mat& texture, const Pose& pose, cv::Size size);

/// Points on a grid, away from the picture's edge.
std::vector<Vec2> grid_points(cv::Size size, int pitch, int margin);

/// What a tracker said of each frame.
struct History {
  std::vector<TrackedFrame> frames;

  /// Null if the point has no row in that frame.
  [[nodiscard]] const Track* find(int frame, std::int64_t id) const;
  /// By frame.
  [[nodiscard]] std::map<int, EventKind> events_of(std::int64_t id) const;
  /// For each row of `frame`, how far it is from where `pose` has taken its first position.
  [[nodiscard]] std::vector<double> errors(int frame, const std::function<Pose(int)>& pose) const;
};

using Film = std::function<cv::Mat(int frame)>;

History run(Tracker& tracker, const Film& film, int frames);
/// Follows just `points`, whose ids are their places in the list.
History follow(const std::vector<Vec2>& points, const Film& film, int frames,
               const Compute& compute, TrackerOptions options = {});

double percentile(std::vector<double> values, double share);
inline double distance(Vec2 a, Vec2 b) { return std::hypot(a.x - b.x, a.y - b.y); }

}  // namespace flowtrack::test
