#include <gmock/gmock.h>

#include "support/backends.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

using Events = std::map<int, EventKind>;
using enum EventKind;
using testing::_;
using testing::ElementsAre;
using testing::Pair;

const cv::Size kSize{320, 240};

class Verdict : public OnBackend {
 protected:
  static std::ptrdiff_t count(const TrackedFrame& frame, EventKind kind) {
    return std::ranges::count(frame.events, kind, &Event::kind);
  }

  const cv::Mat scene_ = texture({512, 512}, 1);
  const cv::Mat still_ = scene_(cv::Rect{{}, kSize});
};
FT_RUN_ON(Verdict, both_backends());

TEST_P(Verdict, APointThatLeavesHasNoRowFromThenOn) {
  for (const char* name : {"accurate", "classic"}) {
    const History history = follow(
        {{20, 120}}, [&](int frame) { return view(scene_, shifted(-4 * frame, 0), kSize); }, 20,
        compute(), preset(name));
    EXPECT_EQ(history.events_of(0), (Events{{0, born}, {6, left}})) << name;
    for (int frame = 0; frame < 20; ++frame)
      EXPECT_EQ(history.find(frame, 0) != nullptr, frame < 6) << name << frame;
  }
}

TEST_P(Verdict, APointThatComesBackHasItsOldId) {
  const auto pose = [](int frame) { return shifted(-8 * std::min(frame, 16 - frame), 0); };
  const History history = follow(
      grid_points(kSize, 40, 20), [&](int frame) { return view(scene_, pose(frame), kSize); }, 17,
      compute());
  EXPECT_EQ(history.events_of(0), (Events{{0, born}, {3, left}, {14, recovered}}));
  EXPECT_LT(percentile(history.errors(16, pose), 1), 0.05);
}

TEST_P(Verdict, ACoveredPointHasNoRowUntilItShowsAgain) {
  const cv::Mat cover = texture({64, 64}, 2);
  const History history = follow(
      {{160, 120}},
      [&](int frame) {
        cv::Mat picture = still_.clone();
        cover.copyTo(picture(cv::Rect{{40 + 6 * frame, 88}, cover.size()}));
        return picture;
      },
      30, compute());
  EXPECT_THAT(history.events_of(0),
              ElementsAre(Pair(0, born), Pair(_, covered), Pair(_, recovered)));
  for (int frame = 0; frame < 30; ++frame) {
    const Track* track = history.find(frame, 0);
    EXPECT_TRUE(track == nullptr ||
                (distance(track->position, {160, 120}) < 0.5 && (frame < 10 || frame > 20)))
        << frame;
  }
}

TEST_P(Verdict, APointWhoseTextureGoesHasFaded) {
  const History history = follow(
      {{160, 120}},
      [&](int frame) {
        cv::Mat picture = still_.clone();
        if (frame > 2) picture(cv::Rect{120, 80, 80, 80}) = 128;
        return picture;
      },
      5, compute());
  EXPECT_EQ(history.events_of(0), (Events{{0, born}, {3, faded}}));
}

TEST_P(Verdict, PointsThatRunTogetherMerge) {
  Tracker tracker{{.max_points = 400, .min_distance = 4}, compute()};
  const cv::Mat large = texture({1024, 1024}, 4);
  const History history = run(
      tracker,
      [&](int frame) {
        return view(large, cv::getRotationMatrix2D({160, 120}, 0, 3 * std::pow(0.97, frame)),
                    kSize);
      },
      50);
  std::ptrdiff_t merges = 0;
  for (const TrackedFrame& frame : history.frames) merges += count(frame, merged);
  EXPECT_GT(merges, 0);
  for (const Track& a : history.frames.back()) {
    EXPECT_EQ(
        std::ranges::count_if(history.frames.back(),
                              [&](const Track& b) { return distance(a.position, b.position) < 1; }),
        1);
  }
}

TEST_P(Verdict, ACutEndsAllTracksAndNewOnesStartInTheSameFrame) {
  Tracker tracker{{.max_points = 100}, compute()};
  const History history = run(
      tracker, [&](int frame) { return frame < 4 ? still_ : texture(kSize, 9); }, 6);
  EXPECT_EQ(count(history.frames[4], cut), 100);
  EXPECT_EQ(count(history.frames[4], born), 100);
  EXPECT_EQ(history.frames[5].tracks.front().id, 100);
}

TEST_P(Verdict, TracksStartAtOnceAfterBlankFrames) {
  Tracker tracker{{.max_points = 100}, compute()};
  const History history = run(
      tracker,
      [&](int frame) { return frame % 5 < 3 ? cv::Mat{cv::Mat::zeros(kSize, CV_8U)} : still_; },
      10);
  for (const TrackedFrame& frame : history.frames)
    EXPECT_EQ(frame.tracks.size(), frame.index % 5 < 3 ? 0 : 100) << frame.index;
}

TEST_P(Verdict, TheUserCorrectsAddsAndRemovesPoints) {
  Tracker tracker{{.max_points = 0}, compute()};
  const History history = run(
      tracker,
      [&](int frame) {
        if (frame == 1) tracker.place_point(7, {100, 100});
        if (frame == 3) tracker.place_point(7, {150.5, 60});
        if (frame == 4) tracker.add_point_from_last_frame({50, 50});
        if (frame == 6) tracker.remove_point(7);
        return view(scene_, shifted(5 * frame, 0), kSize);
      },
      8);
  EXPECT_EQ(history.events_of(7), (Events{{1, born}, {3, corrected}, {6, removed}}));
  EXPECT_LT(distance(history.find(5, 7)->position, {160.5, 60}), 0.05);
  EXPECT_LT(distance(history.find(4, 8)->position, {55, 50}), 0.05);
}

TEST_P(Verdict, QualityFallsWithNoise) {
  const auto quality = [&](double sigma) {
    cv::Mat noise{kSize, CV_16S};
    cv::RNG{1}.fill(noise, cv::RNG::NORMAL, 0, sigma);
    cv::Mat noisy;
    cv::add(still_, noise, noisy, {}, CV_8U);
    return follow(
               {{160, 120}}, [&](int frame) { return frame == 0 ? still_ : noisy; }, 2, compute())
        .frames[1]
        .tracks.at(0)
        .quality;
  };
  EXPECT_GT(quality(0), 0.999);
  EXPECT_LT(quality(15), 0.99);
}

}  // namespace
}  // namespace flowtrack::test
