#include <opencv2/video/tracking.hpp>

#include "kernels/cpu/scalar_lanes.hpp"
#include "support/backends.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

using LucasKanade = OnBackend;
FT_RUN_ON(LucasKanade, both_backends());

TEST_P(LucasKanade, ClassicAgreesWithOpenCv) {
  const cv::Size size{480, 360};
  const cv::Mat scene = texture({512, 512}, 1);
  const cv::Mat first = view(scene, shifted(0, 0), size);
  cv::Mat second = view(
      scene, Pose{cv::getRotationMatrix2D({200, 150}, 1.2, 1.01)} + Pose{0, 0, 7.3, 0, 0, -4.6},
      size);
  cv::Mat noise{size, CV_16S};
  cv::RNG{1}.fill(noise, cv::RNG::NORMAL, 0, 2);
  cv::add(second, noise, second, {}, CV_8U);

  std::vector<Vec2> points;
  std::vector<cv::Point2f> starts;
  for (cv::RNG random{2}; points.size() < 400;) {
    points.push_back({random.uniform(25.F, 455.F), random.uniform(25.F, 335.F)});
    starts.push_back(as_point(points.back()));
  }
  std::vector<cv::Point2f> expected;
  std::vector<std::uint8_t> found;
  cv::calcOpticalFlowPyrLK(first, second, starts, expected, found, cv::noArray());

  const History history = follow(
      points, [&](int frame) { return frame == 0 ? first : second; }, 2, compute(),
      preset("classic"));
  std::vector<double> gaps;
  for (const Track& track : history.frames[1])
    gaps.push_back(cv::norm(as_point(track.position) - expected[track.id]));
  EXPECT_EQ(gaps.size(), points.size());
  EXPECT_LT(percentile(gaps, 0.5), 0.02);
  EXPECT_LT(percentile(gaps, 0.95), 0.06);
}

TEST_P(LucasKanade, TheBackwardCheckEndsPointsWhoseSurroundingsAreReplaced) {
  const cv::Size size{240, 180};
  const Film film = [&](int frame) { return texture(size, frame); };
  const auto points = grid_points(size, 20, 30);
  TrackerOptions options = preset("classic");
  EXPECT_GT(follow(points, film, 2, compute(), options).frames[1].tracks.size(), points.size() / 2);
  options.backward_limit = 0.5;
  const TrackedFrame checked = follow(points, film, 2, compute(), options).frames[1];
  EXPECT_LT(checked.tracks.size(), points.size() / 4);
  EXPECT_GT(std::ranges::count(checked.events, EventKind::inconsistent, &Event::kind),
            points.size() / 2);
}

TEST(Window, SumsOfTheSteepestPatternDoNotOverflow) {
  cv::Mat stripes(64, 64, CV_8U);
  stripes.forEach<std::uint8_t>(
      [](std::uint8_t& pixel, const int* at) { pixel = at[1] % 4 < 2 ? 0 : 255; });
  constexpr int kSide = kernels::kMaxWindow;
  const auto sums =
      kernels::cpu::ScalarWindow{}.take({stripes.data, 64, 64, 64}, 8, 8, {0, 0, kSide, kSide});
  EXPECT_EQ(sums.xx, std::int64_t{kSide} * kSide * 1020 * 1020);
  EXPECT_EQ(sums.yy, 0);
}

}  // namespace
}  // namespace flowtrack::test
