#include "media/timeline.hpp"

#include <gtest/gtest.h>

namespace flowtrack::test {
namespace {

using Stamps = std::vector<std::int64_t>;

/// 25 frames a second, in milliseconds.
class Stamped final : public media::Source {
 public:
  Stamped(const Stamps& stamps, bool live) : stamps_{stamps.begin(), stamps.end()} {
    info.description = {{1, 1000}, {25, 1}};
    info.live = live;
  }

  media::Decoded next() override {
    if (stamps_.empty()) return {};
    media::FramePtr frame = media::own(av_frame_alloc());
    frame->pts = stamps_.front();
    stamps_.pop_front();
    return {std::move(frame)};
  }

 private:
  std::deque<std::int64_t> stamps_;
};

Stamps repaired(const Stamps& stamps, bool live = false) {
  Stamped source{stamps, live};
  media::Timeline timeline{source};
  Stamps result;
  for (media::Decoded decoded; (decoded = timeline.next()).frame;)
    result.push_back(decoded.frame->pts);
  return result;
}

TEST(Timeline, LeavesUnevenTimesAlone) {
  EXPECT_EQ(repaired({5, 6, 90, 5000}), (Stamps{5, 6, 90, 5000}));
}
TEST(Timeline, SortsTimesInDecodingOrder) {
  EXPECT_EQ(repaired({0, 120, 40, 80, 240, 160, 200}), (Stamps{0, 40, 80, 120, 160, 200, 240}));
}
TEST(Timeline, FillsInMissingTimes) {
  EXPECT_EQ(repaired({AV_NOPTS_VALUE, AV_NOPTS_VALUE, 80, AV_NOPTS_VALUE}),
            (Stamps{0, 40, 80, 120}));
}
TEST(Timeline, FitsARepeatedTimeInWithoutMovingTheRest) {
  EXPECT_EQ(repaired({0, 40, 40, 80, 120}), (Stamps{0, 40, 60, 80, 120}));
}
TEST(Timeline, GoesOnWhenTheClockStartsAgain) {
  EXPECT_EQ(repaired({900, 940, 980, 0, 40, 80}), (Stamps{900, 940, 980, 1020, 1060, 1100}));
}

TEST(Timeline, PutsWildTimesBackWithoutMovingTheRest) {
  const Stamps even{0, 40, 80, 120, 160, 200, 240, 280, 320, 360};
  for (const int error : {120, 200, 10'000'000, -120, -10'000'000}) {
    Stamps stamps = even;
    stamps[3] += error;
    EXPECT_EQ(repaired(stamps), even) << error;
    if (error < 1000) continue;
    EXPECT_EQ(repaired(stamps, true), even);
    stamps[0] += error;
    stamps[4] += error;
    EXPECT_EQ(repaired(stamps), even);
  }
}
TEST(Timeline, PutsBackATimeThatAMuxerSetJustAfterTheLast) {
  EXPECT_EQ(repaired({0, 40, 41, 120, 160}), (Stamps{0, 40, 80, 120, 160}));
}
TEST(Timeline, KeepsARealGap) {
  const Stamps stamps{0, 40, 9000, 9040, 9080, 9120, 9160, 9200};
  EXPECT_EQ(repaired(stamps), stamps);
  EXPECT_EQ(repaired(stamps, true), stamps);
}

}  // namespace
}  // namespace flowtrack::test
