#include "flowtrack/flow.hpp"
#include "render/flow_painter.hpp"
#include "support/backends.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

using Dense = OnBackend;
FT_RUN_ON(Dense, both_backends());

TEST_P(Dense, FindsATurnAndAShiftEverywhere) {
  const cv::Size size{320, 240};
  const cv::Mat scene = texture({512, 512}, 1);
  const Pose pose = Pose{cv::getRotationMatrix2D({160, 120}, 2, 1.02)} + Pose{0, 0, 13, 0, 0, -7};
  DenseFlow dense{{}, compute()};
  EXPECT_TRUE(dense.next(as_frame(view(scene, shifted(0, 0), size))).empty());
  const FlowField& flow = dense.next(as_frame(view(scene, pose, size)));
  std::vector<double> errors;
  for (const Vec2 point : grid_points(size, 3, 25)) {
    const cv::Point at{as_point(point)};
    const cv::Vec2d motion = pose * cv::Vec3d{point.x, point.y, 1} - cv::Vec2d{point.x, point.y};
    errors.push_back(cv::norm(motion - cv::Vec2d{flow.at(at.x, at.y).x, flow.at(at.x, at.y).y}));
  }
  EXPECT_LT(percentile(errors, 0.5), 0.06);
  EXPECT_LT(percentile(errors, 0.99), 0.3);
}

TEST_P(Dense, KeepsTwoMotionsApartAndMarksWhatIsCovered) {
  DenseFlow dense{{.validity = true}, compute()};
  FlowField flow;
  for (const int left : {80, 90}) {
    cv::Mat picture = texture({240, 180}, 1);
    texture({64, 64}, 2).copyTo(picture(cv::Rect{left, 60, 64, 64}));
    flow = dense.next(as_frame(picture));
  }
  const cv::Mat valid{180, 240, CV_8U, flow.valid.data()};
  EXPECT_LT(distance(flow.at(110, 90), {10, 0}), 0.1);
  EXPECT_LT(distance(flow.at(110, 50), {0, 0}), 0.2);
  EXPECT_GT(cv::mean(valid(cv::Rect{90, 70, 40, 40}))[0], 0.99);
  EXPECT_LT(cv::mean(valid(cv::Rect{146, 66, 6, 50}))[0], 0.2);
}

TEST(FlowScale, HoldsStillWhileTheSpeedWavers) {
  FlowScale scale;
  const auto update = [&](float speed) {
    return scale.update(std::vector<Vec2>{{speed, 0}, {speed, 0}});
  };
  EXPECT_EQ(update(8), 10);
  for (int frame = 0; frame < 300; ++frame) ASSERT_EQ(update(frame % 20 == 0 ? 11.F : 2.F), 10);
  for (int frame = 0; frame < 300; ++frame) update(1);
  EXPECT_EQ(update(1), 2);
}

}  // namespace
}  // namespace flowtrack::test
