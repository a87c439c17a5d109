// What real footage does to a point: it bends, hides, has an outline, and comes in any size.

#include <gmock/gmock.h>

#include "support/backends.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

const cv::Size kSize{320, 240};

class RealWorld : public OnBackend {
 protected:
  /// The share of `points` whose row in `frame` is within `tolerance` of `truth`.
  static double share_right(const History& history, int frame, const std::vector<Vec2>& points,
                            const std::function<Vec2(Vec2)>& truth, double tolerance) {
    double right = 0;
    for (int id = 0; id < std::ssize(points); ++id) {
      const Track* track = history.find(frame, id);
      right += track != nullptr && distance(track->position, truth(points[id])) < tolerance ? 1 : 0;
    }
    return right / static_cast<double>(points.size());
  }

  const cv::Mat scene_ = texture({512, 512}, 1);
  const cv::Mat other_ = texture({512, 512}, 2);
};
FT_RUN_ON(RealWorld, both_backends());

TEST_P(RealWorld, PointsHoldOnClothThatWaves) {
  const auto wave = [](double y, int frame) {
    return static_cast<float>(0.4 * frame * std::sin(y / 18 + 0.15 * frame));
  };
  const Film film = [&](int frame) {
    cv::Mat2f source{kSize};
    source.forEach([&](cv::Vec2f& place, const int* at) {
      place = {static_cast<float>(at[1]) - wave(at[0], frame), static_cast<float>(at[0])};
    });
    cv::Mat picture;
    cv::remap(scene_, picture, source, {}, cv::INTER_CUBIC, cv::BORDER_WRAP);
    return picture;
  };
  const auto points = grid_points(kSize, 20, 40);
  const History history = follow(points, film, 31, compute());
  const auto truth = [&](Vec2 p) { return Vec2{p.x + wave(p.y, 30), p.y}; };
  EXPECT_GT(share_right(history, 30, points, truth, 1.5), 0.9);
}

TEST_P(RealWorld, PointsBesideAnOutlineKeepToTheirOwnSide) {
  const Film film = [&](int frame) {
    cv::Mat picture = view(scene_, shifted(0, -2 * frame), kSize) * 0.5;
    const cv::Mat thing = other_(cv::Rect{0, 0, 80, 140}) * 0.5 + 120;
    thing.copyTo(picture(cv::Rect{{60 + 5 * frame, 50}, thing.size()}));
    return picture;
  };
  std::vector<Vec2> points;
  for (int y = 60; y < 180; y += 10) {
    for (const float x : {63.0F, 136.0F}) points.push_back({x, static_cast<float>(y)});
  }
  const History history = follow(points, film, 21, compute());
  const auto truth = [](Vec2 p) { return Vec2{p.x + 100, p.y}; };
  EXPECT_GT(share_right(history, 20, points, truth, 2), 0.8);
}

TEST_P(RealWorld, PointsOnAThingThatPassesBehindAPostAreFoundBeyondIt) {
  const Film film = [&](int frame) {
    cv::Mat picture = scene_(cv::Rect{{}, kSize}).clone();
    other_(cv::Rect{0, 0, 110, 110}).copyTo(picture(cv::Rect{10 + 5 * frame, 60, 110, 110}));
    picture.colRange(150, 180) = 40;
    return picture;
  };
  std::vector<Vec2> points = grid_points({110, 110}, 15, 20);
  for (Vec2& point : points) point = {point.x + 10, point.y + 60};
  const History history = follow(points, film, 38, compute());
  const auto truth = [](Vec2 p) { return Vec2{p.x + 185, p.y}; };
  EXPECT_GT(share_right(history, 37, points, truth, 0.5), 0.7);
  for (const TrackedFrame& frame : history.frames) {
    for (const Track& track : frame) EXPECT_GT(std::abs(track.position.x - 165), 9) << frame.index;
  }
}

TEST_P(RealWorld, AClickInAPlainBallFollowsItAtAnySize) {
  for (const int scale : {1, 3, 6}) {
    cv::Mat ground;
    cv::resize(scene_(cv::Rect{{}, kSize}) * 0.3, ground, {}, scale, scale, cv::INTER_CUBIC);
    const auto place = [&](int frame) {
      return scale * cv::Point{60 + 6 * frame, 50 + frame * frame};
    };
    const Film film = [&](int frame) {
      cv::Mat picture = ground.clone();
      cv::circle(picture, place(frame), 12 * scale, cv::Scalar{220}, cv::FILLED, cv::LINE_AA);
      return picture;
    };
    const cv::Point2f start = place(0);
    const Track* last = nullptr;
    const History history = follow({{start.x, start.y}}, film, 11, compute());
    ASSERT_NE(last = history.find(10, 0), nullptr) << scale;
    EXPECT_LT(cv::norm(as_point(last->position) - cv::Point2f{place(10)}), scale) << scale;
  }
}

TEST_P(RealWorld, NoiseAndParticlesAreFollowedAsWellAsByLucasKanade) {
  cv::Mat noise{scene_.size(), CV_8U};
  cv::RNG{1}.fill(noise, cv::RNG::UNIFORM, 0, 256);
  cv::Mat particles;
  cv::GaussianBlur(noise > 250, particles, {}, 0.8);
  const auto pose = [](int frame) { return shifted(2.25 * frame, -1.5 * frame); };
  const auto points = grid_points(kSize, 20, 40);
  for (const cv::Mat& ground : {noise, cv::Mat{particles * 3}}) {
    const Film film = [&](int frame) { return view(ground, pose(frame), kSize); };
    const auto ours = follow(points, film, 11, compute()).errors(10, pose);
    const auto plain = follow(points, film, 11, compute(), preset("classic")).errors(10, pose);
    EXPECT_GE(ours.size(), plain.size());
    EXPECT_LE(percentile(ours, 0.9), percentile(plain, 0.9));
  }
}

TEST_P(RealWorld, SensorNoiseDoesNotAddUpToDrift) {
  const auto pose = [](int frame) { return shifted(frame, 0.5 * frame); };
  const Film film = [&](int frame) {
    cv::Mat noise{kSize, CV_16S};
    cv::RNG{frame + 1U}.fill(noise, cv::RNG::NORMAL, 0, 10);
    cv::Mat picture;
    cv::add(view(scene_, pose(frame), kSize) * 0.4, noise, picture, {}, CV_8U);
    return picture;
  };
  const auto points = grid_points(kSize, 25, 60);
  const auto errors = follow(points, film, 41, compute()).errors(40, pose);
  EXPECT_GT(errors.size(), points.size() * 9 / 10);
  EXPECT_LT(percentile(errors, 1), 2);
}

TEST_P(RealWorld, AFlashABlackFrameAndAHuntForFocusAreNoCut) {
  const auto pose = [](int frame) { return shifted(frame, 0); };
  const Film film = [&](int frame) {
    cv::Mat picture = view(scene_, pose(frame), kSize);
    if (frame == 3) picture = 255;
    if (frame == 7) picture = 0;
    if (std::abs(frame - 14) < 4)
      cv::GaussianBlur(picture, picture, {}, 8 - 2 * std::abs(frame - 14));
    return picture;
  };
  const auto points = grid_points(kSize, 25, 40);
  const auto errors = follow(points, film, 22, compute()).errors(21, pose);
  EXPECT_GT(errors.size(), points.size() * 9 / 10);
  EXPECT_LT(percentile(errors, 1), 0.2);
}

TEST_P(RealWorld, PointsFadeAtACutToADimSceneAndNoneCrossesIt) {
  const Film film = [&](int frame) {
    const cv::Mat picture = (frame < 4 ? scene_ : other_)(cv::Rect{{}, kSize});
    return frame < 4 ? picture : cv::Mat{picture * 0.05 + 40};
  };
  const History history = follow(grid_points(kSize, 25, 40), film, 25, compute());
  for (const Event& event : history.frames[4].events) EXPECT_EQ(event.kind, EventKind::faded);
  for (int frame = 4; frame < 25; ++frame)
    EXPECT_THAT(history.frames[frame].tracks, testing::IsEmpty());
}

TEST_P(RealWorld, AClickJustOutsideAPlainCornerStaysWithIt) {
  const auto corner = [](int frame) { return cv::Point{250 - frame, 60 + frame}; };
  const Film film = [&](int frame) {
    cv::Mat picture = scene_(cv::Rect{{}, kSize}) * 0.15 + 20;
    picture(cv::Rect{corner(frame) - cv::Point{70, 0}, cv::Size{70, 70}}) = 190;
    return picture;
  };
  const History history = follow({{251, 59}}, film, 80, compute());
  ASSERT_NE(history.find(79, 0), nullptr);
  EXPECT_LT(distance(history.find(79, 0)->position, {172, 138}), 1);
}

TEST_P(RealWorld, ACutBehindAFlashCarriesNothingAcross) {
  const Film film = [&](int frame) {
    return frame == 4 ? cv::Mat{kSize, CV_8U, cv::Scalar{255}}
                      : (frame < 4 ? scene_ : other_)(cv::Rect{{}, kSize});
  };
  const History history = follow(grid_points(kSize, 25, 40), film, 9, compute());
  for (int frame = 4; frame < 9; ++frame)
    EXPECT_THAT(history.frames[frame].tracks, testing::IsEmpty());
}

TEST_P(RealWorld, BarsAndARoundBorderAreThePicturesEdge) {
  cv::Mat bars = cv::Mat::zeros(kSize, CV_8U);
  cv::Mat round = bars.clone();
  bars.rowRange(40, 200) = 255;
  cv::circle(round, {160, 120}, 105, cv::Scalar{255}, cv::FILLED);
  const auto pose = [](int frame) { return shifted(frame, 1.5 * frame); };
  for (const cv::Mat& shown : {bars, round}) {
    Tracker tracker{{.max_points = 150}, compute()};
    const Film film = [&](int frame) { return cv::Mat{view(scene_, pose(frame), kSize) & shown}; };
    const History history = run(tracker, film, 25);
    EXPECT_LT(percentile(history.errors(24, pose), 1), 0.5);
    int left = 0;
    for (const TrackedFrame& frame : history.frames) {
      for (const Event& event : frame.events) {
        EXPECT_NE(event.kind, EventKind::covered);
        left += event.kind == EventKind::left ? 1 : 0;
      }
    }
    EXPECT_GT(left, 15);
  }
}

}  // namespace
}  // namespace flowtrack::test
