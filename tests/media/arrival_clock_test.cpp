#include "media/sources/arrival_clock.hpp"

#include <gmock/gmock.h>

#include <random>

namespace flowtrack::test {
namespace {

using Times = std::vector<double>;
using testing::DoubleNear;
using testing::Pointwise;

Times steady(double period, int frames, double start = 0) {
  Times times(frames);
  for (int frame = 0; frame < frames; ++frame) times[frame] = start + frame * period;
  return times;
}

Times timed(const Times& arrivals) {
  media::ArrivalClock clock;
  for (const double arrival : arrivals) clock.add(arrival);
  clock.finish();
  Times times;
  while (const auto time = clock.take()) times.push_back(*time);
  return times;
}

TEST(ArrivalClock, DatesBackFramesThatWereHeldUp) {
  for (const double period : {1 / 60.0, 0.1, 0.2}) {
    const Times taken = steady(period, 300);
    Times arrivals = taken;
    for (double& arrival : arrivals) {
      if (arrival < 1) arrival = 1;
      if (arrival > 2.5 && arrival < 4) arrival = 4;
    }
    EXPECT_THAT(timed(arrivals), Pointwise(DoubleNear(1e-6), taken)) << period;
  }
}

TEST(ArrivalClock, KeepsAStallInFull) {
  for (const int before : {3, 50}) {
    Times taken = steady(0.1, before);
    for (const double time : steady(0.1, 30, 9.25)) taken.push_back(time);
    EXPECT_THAT(timed(taken), Pointwise(DoubleNear(1e-6), taken)) << before;
  }
}

TEST(ArrivalClock, SmoothsJitterAndFollowsANewRate) {
  std::mt19937 random{1};
  Times arrivals = steady(0.04, 200);
  for (const double time : steady(0.08, 200, 8)) arrivals.push_back(time);
  for (double& arrival : arrivals) arrival += static_cast<double>(random() % 100) * 1e-4;
  const Times times = timed(arrivals);
  for (int frame = 1; frame < 200; ++frame)
    EXPECT_NEAR(times[frame] - times[frame - 1], 0.04, 0.003);
  for (int frame = 240; frame < 400; ++frame)
    EXPECT_NEAR(times[frame] - times[frame - 1], 0.08, 0.003);
  EXPECT_NEAR(times.back(), arrivals.back(), 0.01);
}

}  // namespace
}  // namespace flowtrack::test
