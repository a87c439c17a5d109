#include "support/backends.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

const cv::Size kSize{320, 240};

class Accuracy : public OnBackend {
 protected:
  const cv::Mat scene_ = texture({512, 512}, 1);
};
FT_RUN_ON(Accuracy, both_backends());

TEST_P(Accuracy, DoesNotDriftUnderRotationAndZoomAsClassicDoes) {
  const auto pose = [](int frame) {
    return Pose{cv::getRotationMatrix2D({160, 120}, 0.5 * frame, 1 + 0.005 * frame)};
  };
  const Film film = [&](int frame) { return view(scene_, pose(frame), kSize); };
  const auto points = grid_points(kSize, 12, 75);
  const auto errors = follow(points, film, 81, compute()).errors(80, pose);
  EXPECT_GT(errors.size(), points.size() * 9 / 10);
  EXPECT_LT(percentile(errors, 0.5), 0.05);
  EXPECT_GT(
      percentile(follow(points, film, 81, compute(), preset("classic")).errors(80, pose), 0.5),
      0.3);
}

TEST_P(Accuracy, IgnoresAJumpInExposure) {
  const auto pose = [](int frame) { return shifted(1.25 * frame, -0.5 * frame); };
  const auto points = grid_points(kSize, 25, 30);
  const auto errors =
      follow(
          points,
          [&](int frame) {
            return cv::Mat{view(scene_, pose(frame), kSize) * (frame < 5 ? 1 : 0.45) +
                           (frame < 5 ? 0 : 70)};
          },
          10, compute())
          .errors(9, pose);
  EXPECT_EQ(errors.size(), points.size());
  EXPECT_LT(percentile(errors, 0.5), 0.03);
}

TEST_P(Accuracy, FollowsASixteenthOfThePictureAFrameAtAnySize) {
  for (const int scale : {1, 4}) {
    const cv::Size size{960 * scale, 540 * scale};
    cv::Mat scene = texture({1024, 1024}, 2);
    cv::resize(scene, scene, {}, scale, scale, cv::INTER_CUBIC);
    cv::copyMakeBorder(scene, scene, 0, 0, 0, 200 * scale, cv::BORDER_WRAP);
    const auto offset = [&](int frame) { return scale * std::array{0, 60, 120, 60}[frame]; };
    const auto points = grid_points(size, 60 * scale, 130 * scale);
    const auto errors = follow(
                            points,
                            [&](int frame) {
                              return scene(cv::Rect{{offset(frame), 0}, size});
                            },
                            4, compute())
                            .errors(3, [&](int frame) { return shifted(-offset(frame), 0); });
    EXPECT_GT(errors.size(), points.size() * 95 / 100) << size;
    EXPECT_LT(percentile(errors, 1), 0.1) << size;
  }
}

TEST_P(Accuracy, StaysOnItsOwnPeriodOfARepeatingPattern) {
  const cv::Size size{640, 360};
  for (const int period : {12, 20, 28, 44}) {
    cv::Mat tile(period, period, CV_8U, cv::Scalar{60});
    tile(cv::Rect{0, 0, period * 2 / 3, period / 2}) = 200;
    // It speeds up until it moves more than half a period a frame.
    const auto pose = [&](int frame) {
      return shifted(0.04 * period * frame * frame, 0.5 * frame);
    };
    const auto points = grid_points(size, 7 * period / 2 + 1, 2 * period);
    const auto errors =
        follow(
            points, [&](int frame) { return view(tile, pose(frame), size); }, 11, compute())
            .errors(10, pose);
    EXPECT_GT(errors.size(), points.size() / 2) << period;
    EXPECT_LT(percentile(errors, 1), 0.5) << period;
  }
}

TEST_P(Accuracy, FollowsALookThatChangesSlowly) {
  const cv::Mat other = texture({512, 512}, 2);
  const auto pose = [](int frame) { return shifted(0.5 * frame, 0); };
  const auto points = grid_points(kSize, 25, 40);
  const auto errors =
      follow(
          points,
          [&](int frame) {
            return view(scene_ * (1 - frame / 40.0) + other * (frame / 40.0), pose(frame), kSize);
          },
          41, compute())
          .errors(40, pose);
  EXPECT_GT(errors.size(), points.size() * 8 / 10);
  EXPECT_LT(percentile(errors, 0.5), 1.5);  // nothing is left of the first look to go by
}

TEST_P(Accuracy, FollowsAThrownBall) {
  const auto place = [](int frame) {
    return cv::Point{40 + 48 * frame, 400 - 90 * frame + 8 * frame * frame};
  };
  const cv::Mat background = texture({640, 480}, 3) * 0.25;
  const History history = follow(
      {{40, 400}},
      [&](int frame) {
        cv::Mat picture = background.clone();
        cv::circle(picture, place(frame), 6, cv::Scalar{240}, cv::FILLED, cv::LINE_AA);
        return picture;
      },
      12, compute());
  for (int frame = 0; frame < 12; ++frame) {
    ASSERT_NE(history.find(frame, 0), nullptr) << frame;
    EXPECT_LT(cv::norm(as_point(history.find(frame, 0)->position) - cv::Point2f{place(frame)}), 0.5)
        << frame;
  }
}

TEST_P(Accuracy, VelocityIsConstantOverUnevenTimes) {
  Tracker tracker{{.max_points = 60}, compute()};
  int checked = 0;
  for (const int tick : {0, 1, 2, 5, 6, 10, 11, 13, 18, 19}) {
    const TrackedFrame& result =
        tracker.track(as_frame(view(scene_, shifted(3 * tick, 0), kSize), tick / 30.0));
    for (const Track& track : result) {
      if (std::ranges::count(result.events, track.id, &Event::id) > 0) continue;
      EXPECT_NEAR(track.velocity.x, 90, 2);
      EXPECT_NEAR(track.velocity.y, 0, 2);
      ++checked;
    }
  }
  EXPECT_GT(checked, 450);
}

}  // namespace
}  // namespace flowtrack::test
