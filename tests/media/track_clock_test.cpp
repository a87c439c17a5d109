#include "media/track_clock.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace flowtrack::test {
namespace {

using media::TrackClock;
using Loss = TrackClock::Loss;

TEST(TrackClock, UndoesTheRoundingOfASteadyRateAndKeepsAMissingFramesTime) {
  for (const auto& [tick, rounding] :
       {std::pair{1e-3, 1e-3}, {1 / 16000.0, 1e-3}, {1 / 600.0, 1 / 600.0}}) {
    for (const double fps : {24000 / 1001.0, 60000 / 1001.0, 90.0, 240.0}) {
      TrackClock clock{{tick, 1 / fps}};
      const auto stamp = [&, unit = rounding](int frame) {
        return std::round((frame + 7) / fps / unit) * unit;
      };
      for (int frame = 0; frame < 5000; frame += frame % 100 == 50 ? 2 : 1)
        ASSERT_NEAR(clock.advance(stamp(frame) - stamp(0)), frame / fps, 1e-7)
            << fps << " " << tick;
    }
  }
}

TEST(TrackClock, FollowsARateThatIsStatedSlightlyWrong) {
  TrackClock clock{{1e-3, 1001 / 240000.0}};
  double last = clock.advance(0);
  for (int frame = 1; frame < 5000; ++frame) {
    const double time = clock.advance(std::round(frame / 0.24) / 1000);
    ASSERT_NEAR(time, frame / 240.0, 0.0015);
    ASSERT_NEAR(time - last, 1 / 240.0, 0.0002);
    last = time;
  }
}

TEST(TrackClock, LeavesUnevenTimesAlone) {
  TrackClock clock{{1e-3, 1 / 30.0}};
  for (const double stamp : {0.0, 0.020, 0.075, 0.076, 0.5}) EXPECT_EQ(clock.advance(stamp), stamp);
}

TEST(TrackClock, AtAGivenRateCountsLostFramesAndKeepsAStall) {
  TrackClock clock{{1e-3, 0.04, 1000}};
  EXPECT_EQ(clock.advance(0), 0);
  EXPECT_DOUBLE_EQ(clock.advance(0.3), 0.001);
  EXPECT_DOUBLE_EQ(clock.advance(0.42, Loss::frames), 0.004);
  EXPECT_DOUBLE_EQ(clock.advance(0.5, Loss::time), 0.005);
  EXPECT_DOUBLE_EQ(clock.advance(3.5, Loss::time), 3.005);
}

}  // namespace
}  // namespace flowtrack::test
