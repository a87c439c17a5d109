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

TEST_P(Overlay, RightIsRedAndLeftIsCyan) {
  const auto right = draw({2, 0}, {.point_size = 4}).at<cv::Vec3b>(60, 60);
  const auto left = draw({-2, 0}, {.point_size = 4}).at<cv::Vec3b>(60, 20);
  EXPECT_LT(cv::norm(cv::Vec3i{right} - cv::Vec3i{56, 56, 255}), 12);
  EXPECT_LT(cv::norm(cv::Vec3i{left} - cv::Vec3i{255, 255, 56}), 12);
}

}  // namespace
}  // namespace flowtrack::test
