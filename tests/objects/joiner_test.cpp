#include "objects/joiner.hpp"

#include <gmock/gmock.h>

namespace flowtrack::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::NanSensitiveFloatEq;
using testing::Pointwise;

struct Joined {
  std::vector<float> x;
  std::vector<float> vx;
  std::map<int, EventKind> events;
};

/// Of one point's two courses along x, which have NaN where they have no row.
Joined join(const std::vector<float>& forward, const std::vector<float>& backward, int first_mark) {
  const int last = static_cast<int>(forward.size()) - 1;
  Joiner<Track> joiner{5};
  Joined joined;
  for (int frame = 0; frame <= last; ++frame) {
    std::vector<Track> rows;
    if (!std::isnan(forward[frame])) rows.push_back({7, {forward[frame], 0}, {}, 1, true});
    const Lead<Track> lead{{7, {backward[frame], 0}, {}, 1, true},
                           doubt_of(1) * static_cast<float>(last - frame),
                           std::isnan(backward[frame]) ? 1 : 0,
                           frame == first_mark || frame == last,
                           EventKind::covered};
    std::vector<Event> events;
    joiner.join(rows, {&lead, 1}, 0.5, events);
    joined.x.push_back(rows.empty() ? NAN : rows[0].position.x);
    joined.vx.push_back(rows.empty() ? NAN : rows[0].velocity.x);
    for (const Event& event : events) joined.events[frame] = event.kind;
  }
  return joined;
}

TEST(Joiner, SpreadsADriftBetweenTwoMarks) {
  EXPECT_THAT(join({0, 11, 22, 33, 40}, {0, 7, 18, 29, 40}, 0).x,
              Pointwise(FloatNear(1e-3), {0, 10, 20, 30, 40}));
}

TEST(Joiner, BelievesABackwardCourseThatComesHomeOverOneThatWentAstray) {
  EXPECT_THAT(join({0, 10, 90, 90, 90, 90, 60}, {0, 10, 20, 30, NAN, 50, 60}, 0).x,
              Pointwise(NanSensitiveFloatEq(), std::vector<float>{0, 10, 20, 30, NAN, 50, 60}));
}

TEST(Joiner, OtherwiseBelievesTheCourseWhoseMarkIsNearer) {
  EXPECT_THAT(join({0, 10, 20, 90, 90, 50}, {0, -90, -90, 30, 40, 50}, 0).x,
              ElementsAre(0, 10, 20, 30, 40, 50));
}

TEST(Joiner, TellsEventsAndVelocitiesAsTheyAreMetGoingForward) {
  const Joined joined = join({NAN, NAN, NAN, NAN, 40, 50}, {NAN, 10, NAN, 30, 40, 50}, 4);
  EXPECT_EQ(joined.events, (std::map<int, EventKind>{{1, EventKind::born},
                                                     {2, EventKind::covered},
                                                     {3, EventKind::recovered},
                                                     {5, EventKind::corrected}}));
  EXPECT_THAT(joined.vx,
              Pointwise(NanSensitiveFloatEq(), std::vector<float>{NAN, 0, NAN, 0, 20, 20}));
}

}  // namespace
}  // namespace flowtrack::test
