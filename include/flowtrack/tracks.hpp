// A whole video's tracks, by frame and by point.
//
//   flowtrack::Tracks tracks;
//   flowtrack::run("ball.mp4", {}, {.on_frame = [&](const auto& f) { tracks.add(f.tracked); }});
//   for (const auto& seen : tracks.trajectory(0)) use(seen.time, seen.track.position);
//
// It takes some 32 bytes a row. Any number of threads may read it while none changes it.
#pragma once

#include <map>
#include <vector>

#include "flowtrack/tracker.hpp"

namespace flowtrack {

/// A point in one frame.
struct Sighting {
  std::int64_t frame = 0;
  double time = 0;
  Track track;

  bool operator==(const Sighting&) const = default;
};

class Tracks {
 public:
  /// Frames may come in any order, and again. What the new one says of a point, by a track or an
  /// event, replaces all that was known of it in that frame.
  void add(const TrackedFrame& frame);
  void erase(std::int64_t id);

  /// By index. Tracks, events and objects stand in order of id.
  [[nodiscard]] const std::map<std::int64_t, TrackedFrame>& frames() const { return frames_; }
  /// In order, of the points that have been added and not erased.
  [[nodiscard]] std::vector<std::int64_t> ids() const;
  /// Null where the point is not visible. It lasts until the next change.
  [[nodiscard]] const Track* find(std::int64_t frame, std::int64_t id) const;
  /// In order of frame.
  [[nodiscard]] std::vector<Sighting> trajectory(std::int64_t id) const;

 private:
  std::map<std::int64_t, TrackedFrame> frames_;
  /// By id, the first and last frames that may know it.
  std::map<std::int64_t, std::pair<std::int64_t, std::int64_t>> spans_;
};

}  // namespace flowtrack
