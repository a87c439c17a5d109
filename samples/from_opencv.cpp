// The usual OpenCV loop, moved over. Before, it was:
//
//   cv::goodFeaturesToTrack(previous, points, 200, 0.01, 10);
//   while (next_frame(current)) {
//     cv::calcOpticalFlowPyrLK(previous, current, points, moved, status, error);
//     // ... drop the points whose status is 0, find new ones, swap the frames
//   }
//
// The tracker keeps the frame before, the points and their identities itself.

#include <flowtrack/flowtrack.hpp>
#include <flowtrack/opencv.hpp>
#include <iostream>
#include <map>

int main(int argc, char** argv) try {
  flowtrack::VideoReader video{argc > 1 ? argv[1] : "demo"};
  flowtrack::TrackerOptions options = flowtrack::preset("classic");  // OpenCV's own defaults
  options.max_points = 200;
  options.min_distance = 10;
  flowtrack::Tracker tracker{options};
  std::map<std::int64_t, std::vector<cv::Point2f>> paths;
  for (const flowtrack::Frame& frame : video) {
    const cv::Mat current = flowtrack::as_mat(frame);  // or from your cv::VideoCapture
    for (const flowtrack::Track& track : tracker.track(flowtrack::as_frame(current))) {
      paths[track.id].push_back(flowtrack::as_point(track.position));
    }
  }
  std::size_t longest = 0;
  for (const auto& [id, path] : paths) longest = std::max(longest, path.size());
  std::cout << paths.size() << " tracks, the longest of " << longest << " frames\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
