#include "media/levels.hpp"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "device/cpu_device.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

const cv::Size kSize{320, 240};

cv::Mat dim_scene(double level) {
  cv::Mat scene;
  texture(kSize, 1).convertTo(scene, CV_16U, 2, level);
  return scene;
}

cv::Mat narrowed(media::Levels& levels, const cv::Mat& scene) {
  const auto device = make_cpu_device(1);
  media::Workspace workspace{*device};
  const Frame deep{
      PixelFormat::gray, scene.cols, scene.rows, {scene.data}, {std::ptrdiff_t{2} * scene.cols}};
  return as_mat(levels.narrow(deep, 0, workspace).picture.frame()).clone();
}

cv::Mat narrowed(const cv::Mat& scene) {
  media::Levels levels{16, true, false, true};
  return narrowed(levels, scene);
}

double contrast(const cv::Mat& picture) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(picture, mean, deviation);
  return deviation[0];
}

TEST(Levels, AreNeitherFlattenedNorMovedByWhatIsNotTheScene) {
  const cv::Mat clean = dim_scene(20000);
  const std::vector<std::function<void(cv::Mat&)>> harms{
      [](cv::Mat& scene) {
        for (int i = 0; i < 90; ++i) scene({i * 37 % 300, i, 2, 1}) = 60000 + i;
      },
      [](cv::Mat& scene) { cv::randu(scene.row(0), 0, 65535); },
      [](cv::Mat& scene) { scene.rowRange(0, 30) = 0; },
      [](cv::Mat& scene) {
        cv::randu(scene({16, 12, 8, 8}), 30000, 50000);
      },
      [](cv::Mat& scene) {
        scene({10, 10, 200, 80}) = 65535;
      }};
  const cv::Range unharmed{100, kSize.height};
  for (const auto& harm : harms) {
    SCOPED_TRACE(&harm - harms.data());
    cv::Mat marred = clean.clone();
    harm(marred);
    media::Levels levels{16, true, false, true};
    const cv::Mat before = narrowed(levels, clean).rowRange(unharmed);
    EXPECT_EQ(cv::norm(narrowed(levels, marred).rowRange(unharmed), before), 0);
    EXPECT_GT(contrast(narrowed(marred).rowRange(unharmed)), 0.8 * contrast(before));
  }
}

TEST(Levels, KeepTheShapeOfAParticleThatIsAloneInNoise) {
  cv::Mat scene{kSize, CV_16U};
  cv::randn(scene, 500, 5);
  cv::Mat spot;
  const cv::Mat profile = cv::getGaussianKernel(15, 2);
  cv::Mat{profile * profile.t()}.convertTo(spot, CV_16U, 1e5);
  scene({100, 100, 15, 15}) += spot;
  const cv::Mat picture = narrowed(scene);
  EXPECT_GT(picture.at<std::uint8_t>(107, 107), picture.at<std::uint8_t>(107, 109) + 50);
}

}  // namespace
}  // namespace flowtrack::test
