#include "media/timeline.hpp"

#include <gtest/gtest.h>

namespace flowtrack::test {
namespace {

using Stamps = std::vector<std::int64_t>;

/// 25 frames a second, in milliseconds.
class Stamped final : public media::Source {
 public:
  explicit Stamped(const Stamps& stamps) : stamps_{stamps.begin(), stamps.end()} {
    info.description = {{1, 1000}, {25, 1}};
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

Stamps repaired(const Stamps& stamps) {
  Stamped source{stamps};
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

}  // namespace
}  // namespace flowtrack::test
