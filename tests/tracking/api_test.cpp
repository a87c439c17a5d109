#include <gmock/gmock.h>

#include "device/cuda.hpp"
#include "device/picture.hpp"
#include "flowtrack/flow.hpp"
#include "support/backends.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Api : public OnBackend {
 protected:
  static std::vector<cv::Mat> film() {
    const cv::Mat scene = texture({256, 256}, 1);
    std::vector<cv::Mat> frames(12);
    for (int frame = 0; frame < 12; ++frame)
      frames[frame] = view(scene, shifted(20 * std::sin(0.5 * frame), frame), {201, 150});
    return frames;
  }

  std::vector<TrackedFrame> reference() {
    Tracker tracker{options_, {Backend::cpu, 0, 1}};
    return run(
               tracker, [&](int frame) { return frames_[frame]; }, 12)
        .frames;
  }

  const TrackerOptions options_{.max_points = 120};
  const std::vector<cv::Mat> frames_ = film();
};
FT_RUN_ON(Api, both_backends());

TEST_P(Api, TwentyRunsAtAnyThreadCountAndDepthGiveTheSameBits) {
  const auto expected = reference();
  for (int trial = 0; trial < 20; ++trial) {
    Tracker tracker{options_, {compute().backend, 0, 1 + trial % 5}};
    std::vector<TrackedFrame> found;
    for (const cv::Mat& frame : frames_) {
      tracker.submit(as_frame(frame));
      while (tracker.in_flight() > (trial + std::ssize(found)) % Tracker::kMaxInFlight)
        tracker.collect(found.emplace_back());
    }
    while (tracker.in_flight() > 0) tracker.collect(found.emplace_back());
    ASSERT_TRUE(found == expected) << trial;
  }
}

TEST_P(Api, EveryFormatAndPlaceOfTheSameLumaGivesTheSameTracks) {
  const auto expected = reference();
  const auto device = open_device(compute());
  const auto stream = device->make_stream();
  for (const PixelFormat format :
       {PixelFormat::rgb, PixelFormat::bgr, PixelFormat::nv12, PixelFormat::gray}) {
    Tracker tracker{options_, compute()};
    for (std::size_t i = 0; i < frames_.size(); ++i) {
      cv::Mat padded;
      cv::copyMakeBorder(frames_[i], padded, 0, 0, 3, 2, cv::BORDER_CONSTANT);
      if (format == PixelFormat::rgb || format == PixelFormat::bgr)
        cv::cvtColor(padded, padded, cv::COLOR_GRAY2BGR);
      Frame frame = as_frame(padded.colRange(3, padded.cols - 2));
      frame.format = format;
      Picture uploaded;
      if (format == PixelFormat::gray) {
        uploaded.assign(frame, device->memory, *stream);
        frame = uploaded.frame();
        frame.cuda_stream = stream->cuda_stream();
      }
      ASSERT_TRUE(tracker.track(frame) == expected[i]) << static_cast<int>(format);
    }
  }
}

TEST_P(Api, AWindowWorksOrIsRefusedWithTheRange) {
  for (const int window : {3, 20, 101}) {
    EXPECT_THAT([&] { Tracker({.window = window}, compute()); },
                ThrowsMessage<UsageError>(HasSubstr("odd number from 5 to 31")));
  }
  for (const int window : {5, 31}) {
    const History history = follow({{100, 70}}, [&](int frame) { return frames_[frame]; }, 4,
                                   compute(), {.window = window});
    EXPECT_LT(
        percentile(
            history.errors(3, [](int frame) { return shifted(20 * std::sin(0.5 * frame), frame); }),
            0),
        0.1);
  }
}

TEST_P(Api, ARefusedPointLeavesTheOtherRequestsStanding) {
  Tracker tracker{{.max_points = 0, .max_added_points = 2}, compute()};
  tracker.place_point(7, {40, 40});
  tracker.track(as_frame(frames_[0]));
  tracker.remove_point(7);
  tracker.place_point(8, {50, 50});
  tracker.add_point({-5, 5});
  tracker.place_point(7, {5, -5});
  EXPECT_THROW(tracker.track(as_frame(frames_[1])), UsageError);
  EXPECT_THAT(tracker.track(as_frame(frames_[1])).events,
              testing::ElementsAre(Event{7, EventKind::removed}, Event{8, EventKind::born}));
}

TEST_P(Api, MisuseIsRefusedAndLeavesTheTrackerUsable) {
  Tracker tracker{{.max_points = 20, .max_added_points = 1}, compute()};
  const auto refuses = [&](const Frame& frame, const char* words) {
    EXPECT_THAT([&] { tracker.track(frame); }, ThrowsMessage<UsageError>(HasSubstr(words)));
  };
  refuses({}, "no pixels");
  refuses({PixelFormat::bgr, 10, 10, {frames_[0].data}, {10}}, "stride");
  tracker.track(as_frame(frames_[0], 1.0));
  refuses(as_frame(frames_[1].rowRange(0, 50), 2.0), "the first was 201x150");
  refuses(as_frame(frames_[1], 1.0), "not after");
  tracker.add_point({500, 5});
  refuses(as_frame(frames_[1], 2.0), "outside");
  tracker.add_point({5, 5});
  tracker.add_point({9, 9});
  refuses(as_frame(frames_[1], 2.0), "max_added_points");
  TrackedFrame none;
  EXPECT_THROW(tracker.collect(none), UsageError);
  EXPECT_EQ(tracker.track(as_frame(frames_[1], 2.0)).tracks.size(), 20);
  for (const double time : {3.0, 4.0}) {  // a correction needs no room of its own
    tracker.place_point(99, {50, 50});
    EXPECT_NO_THROW(tracker.track(as_frame(frames_[1], time)));
  }
}

TEST(RefusedFrame, ChangesNothingInATrackerOrADenseFlow) {
  const cv::Mat large = texture({400, 300}, 1);
  const std::array small{large(cv::Rect{0, 0, 96, 64}), large(cv::Rect{2, 1, 96, 64})};
  Frame on_gpu = as_frame(large);
  on_gpu.on_gpu = true;
  std::vector<std::uint8_t> pixels(small[0].total() * 3);
  Canvas canvas{{PixelFormat::nv12, 96, 64, {pixels.data(), pixels.data()}, {96, 96}},
                {pixels.data(), pixels.data()},
                {96, 96}};
  canvas.background.on_gpu = true;

  const auto results = [&](bool misuse) {
    Tracker tracker{{.max_points = 10}, {Backend::cpu}};
    DenseFlow flow{{}, {Backend::cpu}};
    std::pair<std::vector<TrackedFrame>, std::vector<Vec2>> all;
    for (const cv::Mat& picture : small) {
      tracker.add_point({40, 30});
      if (misuse) {
        EXPECT_THROW(tracker.submit(on_gpu), UsageError);
        EXPECT_THROW(tracker.submit(as_frame(picture), &canvas), UsageError);
        EXPECT_THROW(flow.submit(on_gpu), UsageError);
      }
      all.first.push_back(tracker.track(as_frame(picture)));
      all.second = flow.next(as_frame(picture)).vectors;
    }
    return all;
  };
  EXPECT_TRUE(results(true) == results(false));
}

}  // namespace
}  // namespace flowtrack::test
