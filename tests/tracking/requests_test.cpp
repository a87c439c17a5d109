// The caller's requests, in any order and with any number of frames in flight.

#include <gmock/gmock.h>

#include <deque>
#include <set>

#include "support/backends.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

class Requests : public OnBackend {
 protected:
  const cv::Mat still_ = texture({96, 64}, 1);
};
FT_RUN_ON(Requests, both_backends());

TEST_P(Requests, APointThatIsRemovedAndPlacedAgainInFlightKeepsItsRow) {
  Tracker tracker{{.max_points = 0, .max_added_points = 1}, compute()};
  tracker.place_point(7, {20, 20});
  tracker.track(as_frame(still_));
  tracker.remove_point(7);
  tracker.submit(as_frame(still_));
  tracker.place_point(7, {30, 30});
  tracker.submit(as_frame(still_));
  TrackedFrame result;
  tracker.collect(result);
  tracker.place_point(8, {40, 40});
  EXPECT_THROW(tracker.submit(as_frame(still_)), UsageError);
  tracker.collect(result);
  EXPECT_THAT(result.events, testing::ElementsAre(Event{7, EventKind::born}));
}

TEST_P(Requests, PointsThatAreAddedLaterDoNotDisturbTheFirst) {
  const cv::Mat scene = texture({256, 256}, 2);
  const auto first_track = [&](int added_a_frame) {
    Tracker tracker{{.max_points = 0, .max_added_points = 1'000'000}, compute()};
    tracker.place_point(0, {50.5, 40});
    std::vector<Track> rows;
    TrackedFrame result;
    for (int frame = 0; frame < 12; ++frame) {
      for (int i = 0; i < added_a_frame * frame; ++i) tracker.add_point({50.5, 40});
      result = tracker.track(as_frame(view(scene, shifted(1.5 * frame, frame), {160, 120})));
      rows.push_back(result.tracks.at(0));
    }
    EXPECT_EQ(result.tracks.size(), 1 + 66 * added_a_frame);
    return rows;
  };
  const std::vector<Track> alone = first_track(0);
  const std::vector<Track> among_many = first_track(3);
  for (int frame = 0; frame < 12; ++frame)
    EXPECT_LT(distance(alone[frame].position, among_many[frame].position), 0.01) << frame;
}

/// On a still picture, a point is where it was last put until it is removed.
class Model {
 public:
  using Points = std::map<std::int64_t, Vec2>;

  void place(std::int64_t id, Vec2 position) { requests_[id] = position; }
  void remove(std::int64_t id) { requests_[id] = std::nullopt; }

  /// The ids that have a row, or may have one in a frame that is in flight.
  [[nodiscard]] std::set<std::int64_t> held() const {
    std::set<std::int64_t> ids;
    for (const Points& points : frames_) {
      for (const auto& [id, position] : points) ids.insert(id);
    }
    return ids;
  }

  /// Returns whether the frame is taken.
  bool submit(int limit) {
    const std::set<std::int64_t> ids = held();
    const auto is_new = [&](const auto& r) { return r.second && !ids.contains(r.first); };
    if (std::ssize(ids) + std::ranges::count_if(requests_, is_new) > limit) {
      std::erase_if(requests_, is_new);
      return false;
    }
    Points points = frames_.back();
    for (const auto& [id, position] : std::exchange(requests_, {})) {
      points.erase(id);
      if (position) points[id] = *position;
    }
    frames_.push_back(points);
    return true;
  }

  const Points& collect() {
    frames_.pop_front();
    return frames_.front();
  }

 private:
  std::map<std::int64_t, std::optional<Vec2>> requests_;
  std::deque<Points> frames_{1};  ///< the last that was collected, then those in flight
};

TEST_P(Requests, RandomCallsGiveWhatASimpleModelGives) {
  for (int seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    cv::RNG random{static_cast<std::uint64_t>(seed) * 7919};
    const int limit = random.uniform(1, 9);
    Tracker tracker{{.max_points = 0, .anchors = seed % 2 == 0, .max_added_points = limit},
                    compute()};
    Model model;
    for (int call = 0; call < 200; ++call) {
      const int choice = random.uniform(0, 10);
      const int id = random.uniform(0, limit + 2);
      if (choice < 3) {
        const Vec2 position{random.uniform(15.0F, 80.0F), random.uniform(15.0F, 48.0F)};
        tracker.place_point(id, position);
        model.place(id, position);
      } else if (choice < 5) {
        tracker.remove_point(id);
        model.remove(id);
      } else if (choice < 8 && tracker.in_flight() < Tracker::kMaxInFlight) {
        if (model.submit(limit)) {
          ASSERT_NO_THROW(tracker.submit(as_frame(still_)));
        } else {
          ASSERT_THROW(tracker.submit(as_frame(still_)), UsageError);
        }
      } else if (tracker.in_flight() > 0) {
        TrackedFrame result;
        tracker.collect(result);
        const Model::Points& expected = model.collect();
        ASSERT_EQ(result.tracks.size(), expected.size());
        for (const Track& track : result)
          ASSERT_LT(distance(track.position, expected.at(track.id)), 0.1);
      }
    }
  }
}

}  // namespace
}  // namespace flowtrack::test
