#include <set>

#include "support/backends.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

using Detection = OnBackend;
FT_RUN_ON(Detection, both_backends());

TEST_P(Detection, KeepsTheCountFromTenToAHundredThousand) {
  for (const auto& [count, size] :
       {std::pair{10, cv::Size{320, 240}}, {1000, {640, 480}}, {100'000, {1920, 1080}}}) {
    const cv::Mat scene = texture(size + cv::Size{20, 0}, 1);
    Tracker tracker{{.max_points = count}, compute()};
    for (const int offset : {0, 9, 18}) {
      const auto live = tracker.track(as_frame(scene(cv::Rect{{offset, 0}, size}))).tracks.size();
      EXPECT_LE(live, count);
      EXPECT_GE(live, count * 98 / 100);
    }
  }
}

TEST_P(Detection, SpreadsPointsOverDimAndBrightPartsAlike) {
  cv::Mat picture = texture({640, 480}, 2);
  picture.colRange(0, 320) *= 0.12;
  Tracker tracker{{.max_points = 480}, compute()};
  cv::Mat1i counts = cv::Mat1i::zeros(3, 4);
  for (const Track& track : tracker.track(as_frame(picture)))
    ++counts(cv::Point{as_point(track.position)}.y / 160,
             cv::Point{as_point(track.position)}.x / 160);
  for (const int count : counts) EXPECT_GE(count, 10) << counts;
}

TEST_P(Detection, TracksFootageOfADozenGrayLevels) {
  const cv::Mat scene = texture({512, 512}, 3);
  const auto pose = [](int frame) { return shifted(1.5 * frame, 0); };
  Tracker tracker{{.max_points = 100}, compute()};
  const auto errors = run(
                          tracker,
                          [&](int frame) {
                            return cv::Mat{view(scene, pose(frame), {320, 240}) * 0.07};
                          },
                          10)
                          .errors(9, pose);
  EXPECT_GT(errors.size(), 85);
  EXPECT_LT(percentile(errors, 0.5), 0.15);
}

TEST_P(Detection, KeepsToTheMaskAndTheDistance) {
  const cv::Mat scene = texture({512, 512}, 4);
  cv::Mat mask = cv::Mat::zeros(240, 320, CV_8U);
  mask(cv::Rect{100, 50, 120, 120}) = 1;
  Tracker tracker{{.max_points = 40, .min_distance = 9}, compute()};
  tracker.set_mask(as_frame(mask));
  const History history = run(
      tracker, [&](int frame) { return view(scene, shifted(6 * frame, 0), mask.size()); }, 8);
  std::ptrdiff_t masked = 0;
  for (const TrackedFrame& frame : history.frames) {
    EXPECT_EQ(frame.tracks.size(), 40);
    masked += std::ranges::count(frame.events, EventKind::masked, &Event::kind);
    for (const Track& a : frame) {
      EXPECT_EQ(mask.at<std::uint8_t>(as_point(a.position)), 1);
      EXPECT_EQ(std::ranges::count_if(
                    frame, [&](const Track& b) { return distance(a.position, b.position) < 8.9; }),
                1);
    }
  }
  EXPECT_GT(masked, 5);
}

TEST_P(Detection, ABrightCaptionDoesNotSilenceADimScene) {
  cv::Mat picture = texture({320, 240}, 5) * 0.06 + 20;
  cv::putText(picture, "2000-01-01 12:00:00 CAM 01", {5, 20}, cv::FONT_HERSHEY_SIMPLEX, 0.6,
              cv::Scalar{255}, 2);
  Tracker tracker{{.max_points = 200}, compute()};
  EXPECT_GT(std::ranges::count_if(tracker.track(as_frame(picture)),
                                  [](const Track& track) { return track.position.y > 40; }),
            100);
}

TEST_P(Detection, GivesASmallMoverItsShareAndLeavesNoPartBare) {
  const cv::Mat ground = texture({640, 480}, 6);
  const cv::Mat walker = texture({128, 128}, 7)(cv::Rect{0, 0, 24, 50});
  const auto body = [&](int frame) { return cv::Rect{{100 + 2 * frame, 200}, walker.size()}; };
  Tracker tracker{{.max_points = 200}, compute()};
  const Film film = [&](int frame) {
    cv::Mat picture = ground.clone();
    walker.copyTo(picture(body(frame)));
    return picture;
  };
  const History history = run(tracker, film, 40);
  int on_walker = 0;
  cv::Mat1i counts = cv::Mat1i::zeros(3, 4);
  for (const Track& track : history.frames.back()) {
    const cv::Point place{as_point(track.position)};
    on_walker += body(39).contains(place) && std::abs(track.velocity.x - 2) < 0.3 ? 1 : 0;
    ++counts(place.y / 160, place.x / 160);
  }
  EXPECT_GE(on_walker, 8);  // by its area it would have one
  for (const int count : counts) EXPECT_GE(count, 6) << counts;
}

TEST_P(Detection, KeepsToAMaskAndADistanceInALargePicture) {
  const cv::Mat picture = texture({1280, 720}, 8);
  cv::Mat mask = cv::Mat::zeros(picture.size(), CV_8U);
  mask(cv::Rect{301, 203, 401, 301}) = 1;
  Tracker tracker{{.max_points = 100, .min_distance = 15}, compute()};
  tracker.set_mask(as_frame(mask));
  const TrackedFrame& frame = tracker.track(as_frame(picture));
  EXPECT_EQ(frame.tracks.size(), 100);
  for (const Track& a : frame) {
    EXPECT_EQ(mask.at<std::uint8_t>(as_point(a.position)), 1);
    for (const Track& b : frame)
      EXPECT_TRUE(a.id == b.id || distance(a.position, b.position) >= 15);
  }
}

/// Rows and events must tell one story, whatever happens.
TEST_P(Detection, RowsAgreeWithEventsAtRandomSizesAndOptions) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    cv::RNG random{static_cast<std::uint64_t>(seed) * 104729 + 1};
    const cv::Size size{random.uniform(1, 200), random.uniform(1, 150)};
    const TrackerOptions options{.max_points = random.uniform(1, 120),
                                 .window = 5 + 2 * random.uniform(0, 14),
                                 .levels = random.uniform(0, 8),
                                 .anchors = seed % 4 != 0,
                                 .patience = random.uniform(0, 20)};
    Tracker tracker{options, compute()};
    const std::array scenes{texture({128, 128}, seed), texture({128, 128}, seed + 50)};
    std::set<std::int64_t> ever;
    std::set<std::int64_t> live;
    for (int index = 0; index < 25; ++index) {
      if (index % 6 == 2) tracker.add_point({0, 0});
      if (index % 7 == 3 && !live.empty()) tracker.remove_point(*live.begin());
      const TrackedFrame& frame = tracker.track(
          as_frame(view(scenes[index / 20], shifted(25 * std::sin(0.5 * index), index), size)));
      for (const Event& event : frame.events) {
        ASSERT_EQ(ever.insert(event.id).second, event.kind == EventKind::born);
        ASSERT_TRUE(event.kind <= EventKind::recovered ? live.insert(event.id).second
                                                       : live.erase(event.id) == 1)
            << name(event.kind);
      }
      std::set<std::int64_t> shown;
      for (const Track& track : frame) {
        ASSERT_TRUE(shown.insert(track.id).second);
        ASSERT_TRUE(cv::Rect2f(-0.5, -0.5, size.width + 1e-3, size.height + 1e-3)
                        .contains(as_point(track.position)));
        ASSERT_TRUE(track.quality >= 0 && track.quality <= 1 &&
                    std::isfinite(track.velocity.x + track.velocity.y));
      }
      ASSERT_EQ(shown, live);
      ASSERT_LE(shown.size(), options.max_points + 4);
    }
  }
}

}  // namespace
}  // namespace flowtrack::test
