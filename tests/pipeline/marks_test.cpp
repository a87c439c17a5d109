// The user's points and objects in a run: both directions, corrections and clicks.

#include "flowtrack/run.hpp"
#include "support/backends.hpp"
#include "support/object_scenes.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

Corners drifting(int frame) {
  return box(40 + 3 * static_cast<float>(frame), 50 + static_cast<float>(frame), 64, 64);
}
Vec2 spot(int frame) { return {drifting(frame)[0].x + 30, drifting(frame)[0].y + 35}; }

class Marks : public OnBackend {
 protected:
  Marks() { here_.write("in.y4m", ObjectScene{drifting}.video(16)); }

  Tracks follow(RunOptions options, RunHooks hooks = {}) const {
    options.compute = compute();
    options.tracker.max_points = 0;
    Tracks tracks;
    hooks.on_frame = [&](const FrameResult& result) { tracks.add(result.tracked); };
    run(here_ / "in.y4m", options, hooks);
    return tracks;
  }

  Scratch here_;
};
FT_RUN_ON(Marks, both_backends());

TEST_P(Marks, AreFollowedToEitherSideOfTheirFrame) {
  for (const Direction direction : {Direction::forward, Direction::backward, Direction::both}) {
    const Tracks tracks = follow({.added = {{{9, 0, spot(9)}}},
                                  .objects = {{9, 0, Shape::quad, drifting(9)}},
                                  .direction = direction});
    const int first = direction == Direction::forward ? 9 : 0;
    for (int index = 0; index < 16; ++index) {
      const TrackedFrame& frame = tracks.frames().at(index);
      const bool has_rows = index >= first && (index <= 9 || direction != Direction::backward);
      ASSERT_EQ(frame.tracks.size(), has_rows ? 1 : 0) << index;
      ASSERT_EQ(frame.objects.size(), frame.tracks.size()) << index;
      EXPECT_EQ(frame.events.size(), index == first ? 1 : 0) << index;
      if (!has_rows) continue;
      EXPECT_LT(distance(frame.tracks[0].position, spot(index)), 0.2);
      EXPECT_LT(furthest_corner(frame.objects[0].corners, drifting(index)), 0.3);
      for (const Vec2 velocity : {frame.tracks[0].velocity, frame.objects[0].velocity})
        EXPECT_LT(distance(velocity, index == first ? Vec2{} : Vec2{90, 30}), 4) << index;
    }
  }
}

TEST_P(Marks, ACorrectionMendsTheFramesBeforeIt) {
  // The first mark is on the background, so only the second can lead to the spot.
  const Tracks tracks =
      follow({.added = {{{0, 0, {200, 20}}, {14, 0, spot(14)}}}, .direction = Direction::both});
  EXPECT_LT(distance(tracks.find(2, 0)->position, {198, 20}), 0.2);
  EXPECT_LT(distance(tracks.find(12, 0)->position, spot(12)), 0.2);
}

TEST_P(Marks, WhatIsAddedToAPausedFrameHasItsFirstRowThere) {
  const auto steer = [](std::int64_t index, double /*seconds*/, const Stop& /*stop*/) {
    if (index == 6)
      return Steering{{{Edit::Kind::add, 5, spot(5)},
                       {.kind = Edit::Kind::add_box, .frame = 5, .corners = drifting(5)}}};
    return index == 9 ? Steering{{{.kind = Edit::Kind::remove_object, .frame = 8}}} : Steering{};
  };
  follow({.outputs = {.tracks = {here_ / "t.csv"},
                      .events = here_ / "e.csv",
                      .objects = here_ / "o.csv"}},
         {.steer = steer});
  const std::vector<Row> rows = here_.tracks("t.csv");
  ASSERT_EQ(rows.size(), 11);
  EXPECT_EQ(std::tie(rows[0].frame, rows[0].x, rows[0].y), std::tuple(5, spot(5).x, spot(5).y));
  EXPECT_NEAR(rows[1].vx, 90, 3);
  EXPECT_EQ(here_.ok("cut -d, -f1,4 e.csv | xargs"), "frame,event 5,born");
  EXPECT_EQ(here_.ok("awk -F, 'NR > 1 {printf \"%d:%.0f \", $1, $8}' o.csv"),
            "5:55 6:58 7:61 8:64");
}

}  // namespace
}  // namespace flowtrack::test
