#include "flowtrack/tracks.hpp"

#include <gmock/gmock.h>

namespace flowtrack::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Tracks two_points_added_backwards() {
  Tracks tracks;
  tracks.add({9, 0.9, {{7, {9, 0}}, {2, {9, 1}}}});
  tracks.add({8, 0.8, {{2, {8, 1}}}, {{7, EventKind::covered}}});
  tracks.add({5, 0.5, {{7, {5, 0}}}, {{7, EventKind::born}}});
  return tracks;
}

TEST(Tracks, GivesAPointsSightingsInOrderOfFrame) {
  const Tracks tracks = two_points_added_backwards();
  EXPECT_THAT(tracks.ids(), ElementsAre(2, 7));
  EXPECT_THAT(tracks.trajectory(7),
              ElementsAre(Sighting{5, 0.5, {7, {5, 0}}}, Sighting{9, 0.9, {7, {9, 0}}}));
  EXPECT_THAT(tracks.trajectory(3), IsEmpty());
  EXPECT_EQ(tracks.find(8, 7), nullptr);
  EXPECT_EQ(tracks.find(6, 7), nullptr);
}

TEST(Tracks, ASecondPassReplacesOnlyThePointsThatItTellsOf) {
  Tracks tracks = two_points_added_backwards();
  tracks.add({8, 0.8, {{7, {8, 0}}}});
  tracks.add({9, 0.9, {}, {{7, EventKind::left}}});
  EXPECT_EQ(tracks.frames().at(8), (TrackedFrame{8, 0.8, {{2, {8, 1}}, {7, {8, 0}}}}));
  EXPECT_EQ(tracks.frames().at(9), (TrackedFrame{9, 0.9, {{2, {9, 1}}}, {{7, EventKind::left}}}));
}

TEST(Tracks, ErasingAPointLeavesNoTraceOfIt) {
  Tracks tracks = two_points_added_backwards();
  tracks.erase(7);
  EXPECT_THAT(tracks.ids(), ElementsAre(2));
  EXPECT_EQ(tracks.frames().at(5), (TrackedFrame{5, 0.5}));
  EXPECT_EQ(tracks.frames().at(8), (TrackedFrame{8, 0.8, {{2, {8, 1}}}}));
}

}  // namespace
}  // namespace flowtrack::test
