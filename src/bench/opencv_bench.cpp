#include "bench/opencv_bench.hpp"

#include "bench/opencv_tracker.hpp"
#include "core/thread_pool.hpp"
#include "flowtrack/opencv.hpp"

namespace flowtrack::bench {

Measurement measure_opencv(const Workload& workload, int threads, const Budget& budget) {
  cv::setNumThreads(threads > 0 ? threads : available_cores());
  const Loop& clip = workload.clip;
  Measurement result = workload.describe("tracker", "opencv");
  OpenCvTracker tracker{workload.options};
  const auto restart = [&](const Frame& frame) {
    tracker.clear();
    tracker.track(as_mat(frame));
    for (std::int64_t id = 0; const Vec2 point : workload.points) tracker.add(id++, point);
  };
  if (clip.truth() != nullptr) {
    ErrorMeter meter{*clip.truth()};
    for (int frame = 0; frame < clip.size(); ++frame) {
      frame == 0 ? restart(clip.on_host(0)) : tracker.track(as_mat(clip.on_host(frame)));
      for (const Track& track : tracker.tracks()) meter.add(frame, track.id, track.position);
    }
    result.error_px = meter.median();
  }

  Samples live;
  int step = 0;
  set_latency(result, budget.sample([&](int) {
    if (step % (2 * clip.size() - 2) == 0) restart(clip.on_host(step++));
    const Clock::time_point start = Clock::now();
    tracker.track(as_mat(clip.on_host(step++)));
    live.add(static_cast<double>(tracker.size()));
    return seconds_since(start);
  }));
  result.live_points = live.percentile(0.5);
  return result;
}

}  // namespace flowtrack::bench
