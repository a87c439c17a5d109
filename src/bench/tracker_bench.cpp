#include "bench/tracker_bench.hpp"

#include "tracking/point_engine.hpp"

namespace flowtrack::bench {
namespace {

TrackerOptions options_of(const Workload& workload) {
  TrackerOptions options = workload.options;
  options.max_added_points =
      workload.follows_added_points() ? static_cast<int>(workload.points.size()) : 0;
  return options;
}

Tracker make_tracker(const Workload& workload, const Compute& compute) {
  Tracker tracker{options_of(workload), compute};
  for (std::int64_t id = 0; workload.follows_added_points() && id < std::ssize(workload.points);
       ++id) {
    tracker.place_point(id, workload.points[id]);
  }
  return tracker;
}

std::optional<double> tracking_error(const Workload& workload, const Compute& compute) {
  if (workload.clip.truth() == nullptr) return std::nullopt;
  Tracker tracker = make_tracker(workload, compute);
  ErrorMeter meter{*workload.clip.truth()};
  for (int frame = 0; frame < workload.clip.size(); ++frame) {
    for (const Track& track : tracker.track(workload.clip.on_device(frame)))
      meter.add(frame, track.id, track.position);
  }
  return meter.median();
}

/// Queues one frame at a time on an engine, and waits for it.
class EngineTimer {
 public:
  EngineTimer(const Workload& workload, Device& device)
      : workload_{workload},
        context_{device},
        engine_{context_, options_of(workload), workload.clip.width(), workload.clip.height(),
                nullptr} {
    for (const Vec2 point :
         workload.follows_added_points() ? workload.points : std::vector<Vec2>{}) {
      seeds_.points.push_back({std::ssize(seeds_.points), {point.x, point.y}});
    }
    seeds_.restart = !seeds_.points.empty();
    engine_.reserve(static_cast<int>(seeds_.points.size()));
    table_.resize(engine_.capacity());
  }

  double time_frame() {
    seed_if_due();
    const Clock::time_point start = Clock::now();
    const PointEngine::Queued queued = run({});
    const double seconds = seconds_since(start);
    if (constexpr int kCountEvery = 7; timed_++ % kCountEvery == 0) {
      queued.stream.copy(table_.data(), queued.table, table_.size());
      queued.stream.finish();
      live_.add(static_cast<double>(
          std::ranges::count(table_, kernels::Status::live, &kernels::Point::status)));
    }
    return seconds;
  }

  /// Each stage's median time when it runs alone, with a launch and a wait of its own.
  std::vector<StageTime> time_stages(const Budget& budget) {
    std::vector<std::pair<std::string, Samples>> stages;
    Clock::time_point start;
    const auto note = [&](const char* name) {
      auto stage = std::ranges::find(stages, name, [](const auto& named) { return named.first; });
      if (stage == stages.end()) stage = stages.insert(stage, {name, {}});
      stage->second.add(seconds_since(start));
      start = Clock::now();
    };
    budget.sample([&](int) {
      seed_if_due();
      engine_.step_through(note);
      start = Clock::now();
      run({});
      engine_.step_through({});
      return 0.0;
    });
    std::vector<StageTime> medians;
    medians.reserve(stages.size());
    for (const auto& [name, samples] : stages) medians.push_back({name, samples.percentile(0.5)});
    return medians;
  }

  [[nodiscard]] double live_points() const { return live_.percentile(0.5); }

 private:
  /// Added points start afresh with each pass, untimed, so that losses don't lighten the work.
  void seed_if_due() {
    if (step_ % (2 * workload_.clip.size() - 2) == 0) run(seeds_);
  }

  PointEngine::Queued run(const Requests& requests) {
    const PointEngine::Queued queued =
        engine_.submit(workload_.clip.on_device(step_++), requests, true);
    queued.stream.finish();
    return queued;
  }

  const Workload& workload_;
  std::vector<kernels::Point> table_;
  DeviceContext context_;
  PointEngine engine_;
  Requests seeds_;
  Samples live_;
  int step_ = 0;
  int timed_ = 0;
};

/// Of uploads that follow each other without a wait.
double upload_seconds(const Loop& clip, Device& device) {
  constexpr int kUploads = 200;
  Picture target;
  const auto stream = device.make_stream();
  target.assign(clip.on_host(0), device.memory, *stream);
  stream->finish();
  const Clock::time_point start = Clock::now();
  for (int step = 0; step < kUploads; ++step)
    target.assign(clip.on_host(step), device.memory, *stream);
  stream->finish();
  return seconds_since(start) / kUploads;
}

}  // namespace

std::vector<Vec2> detect_points(const Loop& clip, int count, const Compute& compute) {
  Tracker tracker{{.max_points = count, .corner_quality = 0, .anchors = false}, compute};
  std::vector<Vec2> points;
  for (const Track& track : tracker.track(clip.on_host(0))) points.push_back(track.position);
  return points;
}

Measurement measure_tracker(const Workload& workload, Device& device, const Compute& compute,
                            const Budget& budget) {
  Measurement result = workload.describe("tracker", device.is_host() ? "cpu" : "cuda");
  result.error_px = tracking_error(workload, compute);
  EngineTimer timer{workload, device};
  set_latency(result, budget.sample([&](int) { return timer.time_frame(); }));
  result.live_points = timer.live_points();
  result.parts = timer.time_stages({budget.seconds / 4, budget.stop});
  return result;
}

Measurement measure_with_upload(const Workload& workload, Device& device, const Compute& compute,
                                const Budget& budget) {
  Measurement result = workload.describe("upload+tracker", "cuda");
  Tracker tracker = make_tracker(workload, compute);
  TrackedFrame tracked;
  std::array<Clock::time_point, kRingSize> submitted;
  Samples latencies;
  Samples live;
  // Results come in bursts, so a sample is the mean over a run of frames.
  constexpr int kRun = 16;
  int step = 0;
  const Samples periods = budget.sample([&](int) {
    const Clock::time_point start = Clock::now();
    for (const int end = step + kRun; step < end; ++step) {
      submitted[step % kRingSize] = Clock::now();
      tracker.submit(workload.clip.on_host(step));
      if (tracker.in_flight() < Tracker::kMaxInFlight) continue;
      tracker.collect(tracked);
      latencies.add(seconds_since(submitted[tracked.index % kRingSize]));
    }
    live.add(static_cast<double>(tracked.tracks.size()));
    return seconds_since(start) / kRun;
  });
  while (tracker.in_flight() > 0) tracker.collect(tracked);
  set_latency(result, latencies);
  result.seconds_per_frame = periods.percentile(0.5);
  result.live_points = live.percentile(0.5);
  result.parts = {{"upload", upload_seconds(workload.clip, device)}};
  return result;
}

}  // namespace flowtrack::bench
