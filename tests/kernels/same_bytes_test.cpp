// Every step of the tracker and the overlay, on every device, against the scalar reference.

#include <fmt/format.h>

#include "render/renderer.hpp"
#include "support/backends.hpp"
#include "support/scenes.hpp"
#include "tracking/flow_engine.hpp"
#include "tracking/point_engine.hpp"

namespace flowtrack::test {
namespace {

using kernels::Request;

struct Trial {
  TrackerOptions options;
  OverlayOptions overlay;
  std::vector<cv::Mat> frames;
  std::map<int, Requests> requests;
  cv::Mat mask;
};

/// For each frame: all that the table says, then the drawing.
std::vector<std::string> transcript(const Trial& trial, Device& device) {
  const cv::Size size = trial.frames[0].size();
  const Frame mask = trial.mask.empty() ? Frame{} : as_frame(trial.mask);
  Picture canvas;
  canvas.reshape(
      {size.area() % 2 == 0 ? PixelFormat::yuv420 : PixelFormat::nv12, size.width, size.height},
      device.host_memory);
  DeviceContext context{device};
  PointEngine engine{context, trial.options, size.width, size.height,
                     trial.mask.empty() ? nullptr : &mask};
  engine.reserve(trial.options.max_added_points);
  Renderer renderer{device, trial.options.max_points};
  std::vector<kernels::Point> table(engine.capacity());
  std::vector<std::string> lines;
  for (int frame = 0; frame < std::ssize(trial.frames); ++frame) {
    const auto requests = trial.requests.find(frame);
    const auto queued = engine.submit(
        as_frame(trial.frames[frame]),
        requests != trial.requests.end() ? requests->second : Requests{}, frame % 3 == 0);
    queued.stream.copy(table.data(), queued.table, table.size());
    queued.stream.finish();
    TrackedFrame tracked;
    for (const kernels::Point& p : table) {
      if (p.status == kernels::Status::vacant) continue;
      lines.push_back(
          fmt::format("frame {} id {} status {} verdict {} at {} {} by {} {} quality {}", frame,
                      p.id, static_cast<int>(p.status), static_cast<int>(p.verdict), p.position.x,
                      p.position.y, p.motion.x, p.motion.y, p.quality));
      if (p.status == kernels::Status::live)
        tracked.tracks.push_back({p.id, {p.position.x, p.position.y}, {}, 0, p.added});
    }
    renderer.draw(canvas.frame(), canvas.frame(), tracked, trial.overlay);
    renderer.finish();
    for (int plane = 0; plane < 3; ++plane) {
      const Extent extent = plane_extent(canvas.frame(), plane);
      const std::string_view pixels{reinterpret_cast<const char*>(canvas.frame().planes[plane]),
                                    std::size_t{1} * extent.row_bytes * extent.rows};
      lines.push_back(fmt::format("frame {} plane {} hash {}", frame, plane,
                                  std::hash<std::string_view>{}(pixels)));
    }
  }
  return lines;
}

class SameBytes : public OnFastDevice {
 protected:
  static void expect_reference(const Trial& trial) {
    const auto expected = transcript(trial, *make_device("scalar", 2));
    const auto found = transcript(trial, *make_device(GetParam(), 3));
    const auto [ours, theirs] = std::ranges::mismatch(found, expected);
    EXPECT_EQ(ours != found.end() ? *ours : "", theirs != expected.end() ? *theirs : "");
  }
};
FT_RUN_ON(SameBytes, fast_devices());

/// Points in the very corners, and at places between pixels.
Requests awkward_points(cv::Size size) {
  const auto right = static_cast<float>(size.width) - 0.5F;
  const auto bottom = static_cast<float>(size.height) - 0.5F;
  return {{{-1, {right / 2, bottom / 3}, Request::Kind::place_new},
           {1000, {-0.5F, -0.5F}},
           {1001, {right, bottom}},
           {1002, {right, 0}},
           {1003, {right / 3.1F, bottom / 1.7F}}},
          1004};
}

/// A turning, jerking background, an occluder, a change of exposure, a ball, and a cut.
Trial eventful(cv::Size size, int seed) {
  Trial trial;
  const cv::Mat background = texture({256, 256}, seed);
  const cv::Mat other = texture({256, 256}, seed + 100);
  for (int frame = 0; frame < 14; ++frame) {
    const Pose pose = Pose{cv::getRotationMatrix2D({60, 60}, 0.7 * frame, 1)} +
                      Pose{0, 0, 25 * std::sin(0.6 * frame), 0, 0, 0.8 * frame};
    cv::Mat picture = view(frame < 12 ? background : other, pose, size);
    const cv::Rect box = cv::Rect{9 * frame, 5, 40, 50} & cv::Rect{{}, size};
    if (!box.empty()) other(cv::Rect{{}, box.size()}).copyTo(picture(box));
    if (frame >= 6) picture = 0.7 * picture + 20;
    cv::circle(picture, {15 + 37 * frame, size.height * 3 / 4}, 9, cv::Scalar{0}, cv::FILLED);
    cv::circle(picture, {15 + 37 * frame, size.height * 3 / 4}, 4, cv::Scalar{255}, cv::FILLED);
    trial.frames.push_back(picture);
  }
  trial.requests[0] = awkward_points(size);
  trial.requests[0].points.push_back(
      {1004, {15, static_cast<float>(size.height * 3 / 4)}});  // NOLINT(bugprone-integer-division)
  ++trial.requests[0].first_free_id;
  trial.requests[4].points = {{-1, {9, 9}, Request::Kind::place_new, true},
                              {1001, {}, Request::Kind::remove},
                              {1003, {8.25F, 7.5F}}};
  trial.options.max_added_points = 16;
  return trial;
}

TEST_P(SameBytes, OnAnEventfulSceneWithEachPreset) {
  for (const char* name : {"accurate", "classic"}) {
    Trial trial = eventful({320, 200}, 1);
    trial.options = preset(name);
    trial.options.max_points = 150;
    trial.options.max_added_points = 16;
    expect_reference(trial);
  }
}

TEST_P(SameBytes, InALargeColourPictureWithARoundBorder) {
  const cv::Size size{1201, 840};
  Trial trial = eventful(size, 2);
  trial.frames.resize(5);
  cv::Mat shown = cv::Mat::zeros(size, CV_8U);
  cv::circle(shown, {590, 425}, 470, cv::Scalar{255}, cv::FILLED);
  for (cv::Mat& frame : trial.frames) {
    const cv::Mat gray = frame & shown;
    cv::merge(std::array<cv::Mat, 3>{gray / 4, gray / 5, gray}, frame);
  }
  trial.options.max_points = 40;
  trial.options.channel = Channel::automatic;
  expect_reference(trial);
}

TEST_P(SameBytes, OnExtremePictures) {
  for (const cv::Size size : {cv::Size{16, 16}, {1, 1}, {67, 45}}) {
    for (const bool anchors : {false, true}) {
      Trial trial{{.max_points = 30,
                   .window = size.width == 16 ? 21 : 31,
                   .blur = 0,
                   .anchors = anchors,
                   .max_added_points = 64}};
      for (int kind = 0; kind < 6; ++kind) {
        trial.requests[2 * kind] = awkward_points(size);
        for (const int step : {0, 1}) trial.frames.push_back(extreme_pictures(size, step)[kind]);
      }
      expect_reference(trial);
    }
  }
}

TEST_P(SameBytes, WithRandomSizesAndOptions) {
  for (int seed = 0; seed < 14; ++seed) {
    SCOPED_TRACE(seed);
    cv::RNG random{static_cast<std::uint64_t>(seed) * 7919 + 1};
    const cv::Size size{random.uniform(20, 260), random.uniform(20, 180)};
    Trial trial = eventful(size, seed);
    trial.options = {.max_points = random.uniform(0, 60),
                     .min_distance = random.uniform(0, 3) * 5,
                     .window = 5 + 2 * seed,
                     .levels = random.uniform(0, 6),
                     .iterations = random.uniform(1, 30),
                     .blur = random.uniform(0, 4) * 0.5,
                     .backward_limit = random.uniform(0, 2) * 1.0,
                     .anchors = seed % 3 != 0,
                     .patience = random.uniform(0, 9),
                     .max_added_points = 16};
    trial.overlay = {static_cast<Colouring>(seed % 3), random.uniform(0, 9),
                     random.uniform(0, 3) * 1.7};
    if (seed % 4 == 0) trial.mask = trial.frames[0] > 100;
    expect_reference(trial);
  }
}

TEST_P(SameBytes, InDenseFlow) {
  const auto flow_on = [](const std::string& name, const cv::Mat& first, const cv::Mat& second) {
    const auto device = make_device(name, 3);
    DeviceContext context{*device};
    FlowEngine engine{context, first.cols, first.rows, {.validity = true}, true};
    FlowField flow;
    for (const cv::Mat& frame : {first, second}) {
      engine.submit(as_frame(frame));
      engine.collect(flow);
    }
    const auto* bytes = reinterpret_cast<const char*>(flow.vectors.data());
    return std::pair{std::string{bytes, first.total() * sizeof(Vec2)}, flow.valid};
  };
  for (const cv::Size size : {cv::Size{1, 1}, {16, 16}, {21, 47}, {151, 90}}) {
    std::vector<cv::Mat> frames = eventful(size, 3).frames;
    frames.resize(3);
    for (int kind = 0; kind < 6 && size.width < 100; ++kind) {
      for (const int step : {0, 1}) frames.push_back(extreme_pictures(size, step)[kind]);
    }
    for (std::size_t i = 1; i < frames.size(); ++i) {
      ASSERT_TRUE(flow_on(GetParam(), frames[i - 1], frames[i]) ==
                  flow_on("scalar", frames[i - 1], frames[i]))
          << size << ", pair " << i;
    }
  }
}

}  // namespace
}  // namespace flowtrack::test
