#include "flowtrack/measures.hpp"

#include <gtest/gtest.h>

#include <numbers>
#include <opencv2/core.hpp>

namespace flowtrack::test {
namespace {

/// An added point at 30 frames a second, measured to 0.1 px, beside a detected one.
Tracks tracks_of(const std::function<cv::Point2d(double)>& place, int frames, int missing = -1) {
  cv::RNG noise{1};
  Tracks tracks;
  for (int frame = 0; frame < frames; ++frame) {
    const cv::Point2f at =
        place(frame / 30.0) + cv::Point2d{noise.gaussian(0.1), noise.gaussian(0.1)};
    TrackedFrame tracked{frame, frame / 30.0, {{9, {1, 1}}}};
    if (frame != missing) tracked.tracks.push_back({0, {at.x, at.y}, {}, 1, true});
    tracks.add(tracked);
  }
  return tracks;
}

TEST(Measures, GiveAThrowInMetresFromTheBottomLeft) {
  // 100 px a metre, but twice as many across, where the pixels are narrow.
  const auto thrown = [](double t) {
    return cv::Point2d{200 * (1 + 2 * t) - 0.5, 479.5 - 100 * (1 + 5 * t - 9.81 / 2 * t * t)};
  };
  const auto rows = measure(tracks_of(thrown, 31), 480, {{{0, 0}, {120, 80}, 1, "m"}}, 0.5);
  ASSERT_EQ(rows.size(), 31);
  const Measure& row = rows[15];
  EXPECT_NEAR(row.x, 2, 0.005);
  EXPECT_NEAR(row.y, 3.5 - 9.81 / 8, 0.005);
  EXPECT_NEAR(row.vx, 2, 0.01);
  EXPECT_NEAR(row.vy, 5 - 9.81 / 2, 0.01);
  EXPECT_NEAR(row.ax, 0, 0.05);
  EXPECT_NEAR(row.ay, -9.81, 0.05);
}

TEST(Measures, FlattenNeitherAQuickSwingNorABounce) {
  constexpr double kPace = 2 * std::numbers::pi * 1.5;
  const auto swing = measure(tracks_of(
                                 [](double t) {
                                   return cv::Point2d{100 * std::sin(kPace * t), 0};
                                 },
                                 60),
                             480);
  EXPECT_NEAR(swing[20].vx / (100 * kPace), 1, 0.03);
  EXPECT_NEAR(swing[25].ax / (100 * kPace * kPace), -1, 0.06);
  const auto bounce = measure(tracks_of(
                                  [](double t) {
                                    return cv::Point2d{300 * std::abs(t - 1), 0};
                                  },
                                  60),
                              480);
  EXPECT_NEAR(bounce[28].vx, -300, 6);
  EXPECT_NEAR(bounce[32].vx, 300, 6);
}

TEST(Measures, HaveNoDerivativesWithTooFewRowsOnEitherSide) {
  const auto rows = measure(tracks_of([](double t) { return cv::Point2d{t, 0}; }, 9, 5), 480);
  std::string known;
  for (const Measure& row : rows)
    known += std::isnan(row.vx) ? '-' : std::isnan(row.ax) ? 'v' : 'a';
  EXPECT_EQ(known, "-vav--v-");
}

}  // namespace
}  // namespace flowtrack::test
