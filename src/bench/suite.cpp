#include "bench/suite.hpp"

#include "bench/box_bench.hpp"
#include "bench/end_to_end_bench.hpp"
#include "bench/flow_bench.hpp"
#include "bench/opencv_bench.hpp"
#include "bench/tracker_bench.hpp"
#include "core/fail.hpp"
#include "core/log.hpp"
#include "formats/points_file.hpp"

namespace flowtrack::bench {
namespace {

constexpr Size kMainSize{1920, 1080};

class SuiteRunner {
 public:
  SuiteRunner(const Suite& suite, const Stop& stop,
              const std::function<void(const Measurement&)>& report)
      : suite_{suite},
        budget_{suite.seconds, stop},
        report_{report},
        device_{open_device(suite.run.compute)},
        compute_{suite.run.compute} {
    compute_.backend = device_->backend();
    log().info("measuring on {}", device_->name);
    if (!suite.stages.empty() && wants("upload+tracker") && device_->is_host()) {
      log().warn("upload+tracker is left out, as the CPU needs no upload");
    }
  }

  [[nodiscard]] std::string run() const {
    Device& device = *device_;
    const bool in_memory =
        wants("tracker") || wants("upload+tracker") || wants("flow") || wants("box");
    if (in_memory && suite_.input.kind != media::Location::Kind::demo) {
      measure_clip(Loop::from_input(suite_.input, suite_.run.read, device, budget_.stop), true);
    } else if (in_memory) {
      const bool sweeps = suite_.sizes.empty();
      for (const auto& size :
           sweeps ? std::vector{kMainSize, {1280, 720}, {3840, 2160}} : suite_.sizes) {
        if (!stopped())
          measure_clip(Loop::from_demo(size.width, size.height, device),
                       !sweeps || size.width == kMainSize.width);
      }
    }
    return wants("end-to-end") && !stopped() ? measure_end_to_end(suite_, budget_.stop, report_)
                                             : "";
  }

 private:
  [[nodiscard]] bool stopped() const { return budget_.stop.requested(); }
  [[nodiscard]] bool wants(std::string_view stage) const {
    return suite_.stages.empty() || std::ranges::count(suite_.stages, stage) > 0;
  }

  void report(const Measurement& measurement) const {
    if (!stopped()) report_(measurement);
  }

  /// Only the main size gets every count and the peer, so that the whole sweep stays short.
  void measure_clip(const Loop& clip, bool in_full) const {
    std::vector<Vec2> added;
    check_inside(suite_.run.added, clip.width(), clip.height());
    for (const AddedPoint& point : suite_.run.added.points) {
      if (point.frame == 0) added.push_back(point.position);
    }
    if (added.empty() && !suite_.run.added.points.empty()) {
      fail<UsageError>("bench follows the points of frame 0, and {} has none",
                       suite_.run.added.source);
    }
    std::vector<int> counts = suite_.point_counts;
    if (counts.empty() && added.empty()) {
      counts = device_->is_host() ? std::vector{1000, 10'000} : std::vector{10'000, 1000, 100'000};
      counts.resize(in_full ? counts.size() : 1);
      std::ranges::sort(counts);
    }
    if (wants("tracker") || wants("upload+tracker")) {
      if (!added.empty()) measure_points(clip, added, 0, in_full);
      for (const int count : counts)
        measure_points(clip, detect_points(clip, count, compute_), count, in_full);
    }
    if (suite_.includes("box") && in_full) report(measure_box(clip, *device_, budget_));
    if (suite_.includes("flow") && (in_full || !device_->is_host())) {
      report(measure_flow(clip, *device_, budget_));
      if (suite_.with_opencv && in_full) report(measure_dis(clip, compute_.threads, budget_));
    }
  }

  /// Without anchors, just `points` are followed, as the peer does. With them, `replenished` points
  /// are kept alive, unless that is 0.
  void measure_points(const Loop& clip, const std::vector<Vec2>& points, int replenished,
                      bool with_peer) const {
    constexpr std::size_t kMostForPeer = 10'000;
    using Names = std::vector<std::string>;
    for (const std::string& name :
         suite_.preset.empty() ? Names{"classic", "accurate"} : Names{suite_.preset}) {
      if (stopped()) return;
      Workload workload{clip, name, suite_.preset.empty() ? preset(name) : suite_.run.tracker,
                        points};
      workload.options.max_points = workload.options.anchors ? replenished : 0;
      Device& device = *device_;
      const Measurement alone = measure_tracker(workload, device, compute_, budget_);
      if (wants("tracker")) report(alone);
      if (wants("upload+tracker") && !device.is_host()) {
        Measurement streamed = measure_with_upload(workload, device, compute_, budget_);
        streamed.parts.push_back({"kernels", alone.seconds_per_frame});
        report(streamed);
      }
      if (wants("tracker") && suite_.with_opencv && with_peer && points.size() <= kMostForPeer) {
        workload.options.max_points = 0;
        report(measure_opencv(workload, compute_.threads, budget_));
      }
    }
  }

  const Suite& suite_;
  Budget budget_;
  const std::function<void(const Measurement&)>& report_;
  std::unique_ptr<Device> device_;
  Compute compute_;
};

}  // namespace

std::string run_suite(const Suite& suite, const Stop& stop,
                      const std::function<void(const Measurement&)>& report) {
  return SuiteRunner{suite, stop, report}.run();
}

}  // namespace flowtrack::bench
