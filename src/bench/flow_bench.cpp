#include "bench/flow_bench.hpp"

#include <opencv2/video/tracking.hpp>

#include "core/thread_pool.hpp"
#include "flowtrack/opencv.hpp"
#include "tracking/flow_engine.hpp"

namespace flowtrack::bench {
namespace {

/// The mean end-point error of the flow from the demo's first frame to its second.
std::optional<double> flow_error(const Loop& clip, const cv::Mat& flow) {
  constexpr int kPitch = 7;
  if (clip.truth() == nullptr) return std::nullopt;
  std::vector<double> errors;
  for (int y = 0; y < flow.rows; y += kPitch) {
    for (int x = 0; x < flow.cols; x += kPitch) {
      const cv::Point2f start{cv::Point{x, y}};
      if (const auto end = clip.truth()->follow({start.x, start.y}, 0, 1)) {
        errors.push_back(cv::norm(start + flow.at<cv::Point2f>(y, x) - as_point(*end)));
      }
    }
  }
  return cv::mean(errors)[0];
}

Measurement measure(const Loop& clip, const char* engine, const char* preset, const Budget& budget,
                    const std::function<void(int)>& step) {
  Measurement result{"flow",       engine,        preset,
                     clip.width(), clip.height(), clip.width() * clip.height()};
  result.live_points = result.points;
  set_latency(result, budget.sample([&](int index) {
    const Clock::time_point start = Clock::now();
    step(index + 2);
    return seconds_since(start);
  }));
  return result;
}

}  // namespace

Measurement measure_flow(const Loop& clip, Device& device, const Budget& budget) {
  DeviceContext context{device};
  FlowEngine engine{context, clip.width(), clip.height(), {}, /*downloads=*/false};
  FlowField flow;
  const auto step = [&](int index) {
    engine.submit(clip.on_device(index));
    engine.collect(flow);
  };
  step(1);
  Measurement result = measure(clip, device.is_host() ? "cpu" : "cuda", "default", budget, step);
  DenseFlow dense{{}, {device.backend(), device.index}};
  for (const int index : {0, 1}) flow = dense.next(clip.on_device(index));
  result.error_px = flow_error(clip, {flow.height, flow.width, CV_32FC2, flow.vectors.data()});
  return result;
}

Measurement measure_dis(const Loop& clip, int threads, const Budget& budget) {
  cv::setNumThreads(threads > 0 ? threads : available_cores());
  const auto dis = cv::DISOpticalFlow::create(cv::DISOpticalFlow::PRESET_MEDIUM);
  const auto estimate = [&](int step) {
    cv::Mat flow;  // empty, or DIS would start from it
    dis->calc(as_mat(clip.on_host(step - 1)), as_mat(clip.on_host(step)), flow);
    return flow;
  };
  Measurement result = measure(clip, "opencv", "DIS", budget, estimate);
  result.error_px = flow_error(clip, estimate(1));
  return result;
}

}  // namespace flowtrack::bench
