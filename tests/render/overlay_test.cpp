#include "render/renderer.hpp"
#include "support/backends.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

class Overlay : public OnBackend {
 protected:
  /// One point that starts at (40, 60) and moves by `motion`, drawn on black. Returns BGR.
  static cv::Mat draw(cv::Point2d motion, const OverlayOptions& options, int copies = 1) {
    const cv::Size size{160, 120};
    const cv::Mat scene = texture({256, 256}, 1);
    cv::Mat black;
    cv::cvtColor(cv::Mat::zeros(size, CV_8UC3), black, cv::COLOR_BGR2YUV_I420);
    cv::Mat drawn = black.clone();
    const auto planes = [&](const cv::Mat& yuv) {
      return std::array{yuv.data, yuv.data + size.area(), yuv.data + size.area() * 5 / 4};
    };
    const auto [y, cb, cr] = planes(black);
    const Canvas canvas{
        {PixelFormat::yuv420, 160, 120, {y, cb, cr}, {160, 80, 80}, {}, {ColourMatrix::bt601}},
        planes(drawn),
        {160, 80, 80}};

    Tracker tracker{{.max_points = 0, .max_added_points = copies}, compute()};
    tracker.set_overlay(options);
    for (int copy = 0; copy < copies; ++copy) tracker.add_point({40, 60});
    TrackedFrame result;
    for (int frame = 0; frame <= 10; ++frame) {
      const cv::Mat picture = view(scene, shifted(motion.x * frame, motion.y * frame), size);
      tracker.submit(as_frame(picture), &canvas);
      tracker.collect(result);
    }
    cv::cvtColor(drawn, drawn, cv::COLOR_YUV2BGR_I420);
    return drawn;
  }

  static int brightness(const cv::Mat& picture, int x, int y) {
    return static_cast<int>(cv::sum(picture.at<cv::Vec3b>(y, x))[0]);
  }
};
FT_RUN_ON(Overlay, both_backends());

TEST_P(Overlay, APointIsCentredOnItsPlaceBetweenPixels) {
  cv::Mat gray;
  cv::cvtColor(draw({0.23, -0.16}, {.trail = 0, .point_size = 3}), gray, cv::COLOR_BGR2GRAY);
  const cv::Moments moments = cv::moments(gray);
  EXPECT_NEAR(moments.m10 / moments.m00, 42.3, 0.15);
  EXPECT_NEAR(moments.m01 / moments.m00, 58.4, 0.15);
}

TEST_P(Overlay, ATrailFadesAndEndsAtItsLength) {
  const cv::Mat picture = draw({6, 0}, {.trail = 8, .point_size = 4});
  EXPECT_GT(brightness(picture, 90, 60), brightness(picture, 72, 60));
  EXPECT_GT(brightness(picture, 72, 60), brightness(picture, 55, 60));
  EXPECT_GT(brightness(picture, 55, 60), 0);
  EXPECT_EQ(brightness(picture, 46, 60), 0);
  EXPECT_EQ(brightness(picture, 72, 70), 0);
}

TEST_P(Overlay, ACrowdGetsShorterTrailsUnlessALengthIsNamed) {
  EXPECT_GT(brightness(draw({6, 0}, {.point_size = 4}), 55, 60), 0);
  EXPECT_GT(brightness(draw({6, 0}, {.trail = 20, .point_size = 4}, 2000), 55, 60), 0);
  const cv::Mat crowd = draw({6, 0}, {.point_size = 4}, 2000);
  EXPECT_EQ(brightness(crowd, 55, 60), 0);
  EXPECT_GT(brightness(crowd, 80, 60), 0);
}

TEST_P(Overlay, IsTheSameWithFramesInFlightAndDrawnInPlace) {
  const auto drawings = [](int in_flight) {
    const cv::Mat scene = texture({256, 256}, 1);
    std::vector<cv::Mat> pictures(9);
    Tracker tracker{{.max_points = 30}, compute()};
    TrackedFrame result;
    for (int frame = 0; cv::Mat & nv12 : pictures) {
      nv12 = cv::Mat{180, 160, CV_8U, cv::Scalar{128}};
      view(scene, shifted(3 * frame++, 0), {160, 120}).copyTo(nv12.rowRange(0, 120));
      const Canvas canvas{{PixelFormat::nv12, 160, 120, {nv12.ptr(), nv12.ptr(120)}, {160, 160}},
                          {nv12.ptr(), nv12.ptr(120)},
                          {160, 160}};
      tracker.submit(canvas.background, &canvas);
      if (tracker.in_flight() == in_flight) tracker.collect(result);
    }
    while (tracker.in_flight() > 0) tracker.collect(result);
    cv::Mat all;
    cv::vconcat(pictures, all);
    return all;
  };
  const cv::Mat alone = drawings(1);
  EXPECT_GT(cv::countNonZero(alone.rowRange(alone.rows - 60, alone.rows) != 128), 300);
  EXPECT_EQ(cv::norm(alone, drawings(Tracker::kMaxInFlight)), 0);
}

TEST_P(Overlay, AJitteringPointRecedesAndAFastOnesTrailEndsSooner) {
  const auto device = open_device(compute());
  Picture black;
  Picture drawn;
  black.reshape({PixelFormat::nv12, 640, 360}, device->host_memory);
  const Frame& frame = drawn.reshape(black.frame(), device->host_memory);
  Renderer renderer{*device, 3};
  for (int index = 0; index < 20; ++index) {
    const auto t = static_cast<float>(index);
    const Vec2 jitter{100 + 0.3F * static_cast<float>(index % 3), 50};
    renderer.draw(frame, black.frame(),
                  {index, 0, {{0, jitter}, {1, {81 + t, 150}}, {2, {220 + 20 * t, 250}}}},
                  {.point_size = 4});
    renderer.finish();
  }
  const cv::Mat luma = as_mat(without_chroma(frame));
  EXPECT_LT(cv::sum(luma(cv::Rect{94, 44, 13, 13}))[0],
            0.5 * cv::sum(luma(cv::Rect{94, 144, 13, 13}))[0]);
  EXPECT_GT(luma.at<std::uint8_t>(250, 570), 0);
  EXPECT_EQ(luma.at<std::uint8_t>(250, 500), 0);
}

TEST_P(Overlay, RightIsRedAndLeftIsCyan) {
  const auto right = draw({2, 0}, {.point_size = 4}).at<cv::Vec3b>(60, 60);
  const auto left = draw({-2, 0}, {.point_size = 4}).at<cv::Vec3b>(60, 20);
  EXPECT_LT(cv::norm(cv::Vec3i{right} - cv::Vec3i{56, 56, 255}), 12);
  EXPECT_LT(cv::norm(cv::Vec3i{left} - cv::Vec3i{255, 255, 56}), 12);
}

}  // namespace
}  // namespace flowtrack::test
