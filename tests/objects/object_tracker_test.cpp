#include "objects/object_tracker.hpp"

#include "support/backends.hpp"
#include "support/object_scenes.hpp"

namespace flowtrack::test {
namespace {

class Objects : public OnBackend {
 protected:
  /// By frame, where it was visible.
  static std::map<int, TrackedObject> follow(const ObjectScene& scene, Shape shape, int frames) {
    const auto device = open_device(compute());
    const auto stream = device->make_stream();
    DeviceContext context{*device};
    Picture resident;
    ObjectTracker tracker{context, 256, 192};
    std::map<int, TrackedObject> rows;
    std::vector<TrackedObject> visible;
    std::vector<LostObject> lost;
    for (int number = 0; number < frames; ++number) {
      const Picture picture = scene.frame(number);
      const Frame& frame = resident.assign(picture.frame(), device->memory, *stream);
      stream->finish();
      tracker.submit(frame);
      tracker.track(frame, visible, lost);
      if (number == 0)
        visible = {tracker.place({.shape = shape, .corners = scene.corners(0)}, frame)};
      if (!visible.empty()) rows[number] = visible[0];
    }
    return rows;
  }

  static Corners drifting(int frame) {
    return box(40 + 2.3F * static_cast<float>(frame), 50 + 0.7F * static_cast<float>(frame), 64,
               64);
  }
  /// It hides all of that from frame 18 to 22.
  static cv::Rect curtain(int frame) { return {310 - 12 * frame, 0, 128, 192}; }
};
FT_RUN_ON(Objects, both_backends());

TEST_P(Objects, AQuadKeepsItsCornersAsItTiltsAndPartlyLeaves) {
  const ObjectScene scene{[](int frame) {
    const auto t = static_cast<float>(frame);
    return Corners{{{60 + 5 * t, 40 + 0.5F * t},
                    {156 + 4.6F * t, 44 - 0.4F * t},
                    {150 + 4.8F * t, 140 + 0.4F * t},
                    {58 + 5.2F * t, 136 - 0.3F * t}}};
  }};
  const auto rows = follow(scene, Shape::quad, 28);
  ASSERT_EQ(rows.size(), 28);
  ASSERT_GT(scene.corners(27)[1].x, 275);
  for (const auto& [frame, row] : rows)
    EXPECT_LT(furthest_corner(row.corners, scene.corners(frame)), 0.5) << frame;
}

TEST_P(Objects, ABoxOnARigidThingIsExactAndGivesItsVelocity) {
  const auto rows = follow({drifting, true}, Shape::box, 20);
  ASSERT_EQ(rows.size(), 20);
  EXPECT_LT(furthest_corner(rows.at(19).corners, drifting(19)), 0.5);
  EXPECT_LT(distance(rows.at(19).velocity, {30 * 2.3F, 30 * 0.7F}), 4);
}

TEST_P(Objects, ABoxFollowsTheOutlineOfAThingThatBendsAndGrows) {
  const auto growing = [](int frame) {
    const auto t = static_cast<float>(frame);
    return box(40 + 2 * t, 60 - t, 50 + 0.5F * t, 50 + 1.5F * t);
  };
  const auto rows = follow({growing, true, 6}, Shape::box, 30);
  ASSERT_EQ(rows.size(), 30);
  EXPECT_GT(overlap(rows.at(29).corners, growing(29)), 0.8);
}

TEST_P(Objects, BothAreLostWhileHiddenAndFoundAgain) {
  for (const Shape shape : {Shape::box, Shape::quad}) {
    const auto rows = follow({drifting, false, 0, curtain}, shape, 34);
    EXPECT_FALSE(rows.contains(20));
    ASSERT_TRUE(rows.contains(33));
    EXPECT_LT(furthest_corner(rows.at(33).corners, drifting(33)), 1);
  }
}

TEST_P(Objects, AQuadThatComesBackElsewhereIsFound) {
  const auto jumping = [](int frame) {
    return frame < 3 ? box(10, 10, 64, 64) : box(170, 110, 64, 64);
  };
  const auto rows = follow({jumping}, Shape::quad, 24);
  ASSERT_TRUE(rows.contains(23));
  for (const auto& [frame, row] : rows)
    EXPECT_LT(furthest_corner(row.corners, jumping(frame)), 1) << frame;
}

}  // namespace
}  // namespace flowtrack::test
