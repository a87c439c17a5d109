#include "bench/box_bench.hpp"

#include "objects/object_tracker.hpp"

namespace flowtrack::bench {

Measurement measure_box(const Loop& clip, Device& device, const Budget& budget) {
  DeviceContext context{device};
  ObjectTracker tracker{context, clip.width(), clip.height()};
  std::vector<TrackedObject> visible;
  std::vector<LostObject> lost;
  const auto track = [&](int step) {
    tracker.submit(clip.on_device(step));
    tracker.track(clip.in_colour(step), visible, lost);
  };
  const float width = static_cast<float>(clip.width()) / 3;
  const float height = static_cast<float>(clip.height()) / 3;
  track(0);
  tracker.place({.corners = box(width, height, width, height)}, clip.in_colour(0));

  Samples seen;
  Measurement result{
      "box", device.is_host() ? "cpu" : "cuda", "default", clip.width(), clip.height(), 1};
  set_latency(result, budget.sample([&](int index) {
    const Clock::time_point start = Clock::now();
    track(index + 1);
    seen.add(static_cast<double>(visible.size()));
    return seconds_since(start);
  }));
  result.live_points = seen.percentile(0.5);
  return result;
}

}  // namespace flowtrack::bench
