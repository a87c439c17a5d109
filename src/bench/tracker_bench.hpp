// The speed of point tracking on frames in memory. docs/performance.md gives the method.
#pragma once

#include <vector>

#include "bench/clip.hpp"
#include "bench/measurement.hpp"

namespace flowtrack::bench {

struct Workload {
  const Clip& clip;
  std::string preset;
  /// With `max_points` above zero, points are detected and replenished; otherwise just `points`
  /// are followed.
  TrackerOptions options;
  std::vector<Vec2> points;
};

/// The corners that flowtrack detects in the clip's first frame.
std::vector<Vec2> detect_points(const Clip& clip, int count, const Compute& compute);

/// Frames on the device, results left there, and a wait for each frame.
Measurement measure_tracker(const Workload& workload, Device& device, const Compute& compute,
                            const Budget& budget);

/// From pinned host frames to results on the host, with frames in flight.
Measurement measure_with_upload(const Workload& workload, Device& device, const Compute& compute,
                                const Budget& budget);

/// cv::calcOpticalFlowPyrLK on `workload.points`, with each pyramid built once; forward and back
/// if the options have a backward limit.
Measurement measure_opencv(const Workload& workload, int threads, const Budget& budget);

// For those three.

Measurement describe(const Workload& workload, std::string stage, std::string engine);

/// Follows errors against the demo's true motion, over the clip's first pass.
class ErrorMeter {
 public:
  explicit ErrorMeter(const Clip& clip) : clip_{clip} {}

  void add(int frame, std::int64_t id, Vec2 position);
  [[nodiscard]] std::optional<double> median() const;

 private:
  const Clip& clip_;
  std::map<std::int64_t, std::pair<int, Vec2>> births_;
  Samples errors_;
};

}  // namespace flowtrack::bench
