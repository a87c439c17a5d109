// The tracker's state, as the steps of one frame see it. All of it lives in device memory.
#pragma once

#include "kernels/image/corners.hpp"
#include "kernels/points/anchored/track_state.hpp"
#include "kernels/points/guide/scene.hpp"
#include "kernels/points/lucas_kanade.hpp"
#include "kernels/points/motion.hpp"

namespace flowtrack::kernels {

enum class Status : std::uint8_t {
  vacant,
  live,
  lost,   ///< not seen, but carried along and looked for
  ended,  ///< kept for one frame, to report why
};

/// A row of the table of points. Rows stand in order of birth, the vacant ones last.
struct Point {
  std::int64_t id = 0;
  Vec2 position;
  Vec2 motion;  ///< since the frame before
  float quality = 0;
  int slot = 0;  ///< where its TrackState is. Vacant rows keep the free slots
  int age = 0;   ///< frames since it was born or corrected
  Status status = Status::vacant;
  Verdict verdict = Verdict::none;
  bool added = false;     ///< given by the user, not detected
  bool moving = false;    ///< it does not move with the picture
  bool withheld = false;  ///< lost as far as the caller knows, but still followed step by step

  [[nodiscard]] FT_INLINE bool is_followed() const {
    return status == Status::live || (status == Status::lost && withheld);
  }
  [[nodiscard]] FT_INLINE bool is_tracked() const {
    return status == Status::live || status == Status::lost;
  }
};

/// The picture is cut into these regions, and the firmest step in each speaks for it.
inline constexpr int kRegionColumns = 16;
inline constexpr int kRegionRows = 16;
inline constexpr int kRegions = kRegionColumns * kRegionRows;

/// By region: its vote's position from the picture's centre, and motion.
struct Votes {
  std::array<float, kRegions> x;
  std::array<float, kRegions> y;
  std::array<float, kRegions> dx;
  std::array<float, kRegions> dy;
  std::array<float, kRegions> weight;
};

inline constexpr int kPriorities = 256;

/// Counts and votes of one frame. It starts as zero bytes.
struct Tally {
  bool channel_changed;  ///< so this frame cannot be compared with the one before
  Census census;
  std::array<Key, kRegions> region_vote;  ///< firmness and row of each region's best step
  Votes votes;
  PlanarMotion dominant;
  int searches;       ///< entries of State::searches
  int wide_searches;  ///< those of them that are wide too
  std::array<int, kMaxWideSearches> wide_search_row;
  int rows;              ///< in use after compaction
  int wanted;            ///< detected points that are missing
  bool favours_movers;   ///< they have less than their share
  int free_movers;       ///< moving corners that could become points
  std::int64_t next_id;  ///< before this frame's births
  int appended;          ///< rows that the user's requests added
  int numbered;          ///< those of them that took a new id
  /// Free corners by priority, in several copies so that the atomics don't all queue at one place.
  std::array<std::array<int, kPriorities>, 16> candidates;
  std::array<int, kPriorities> all_candidates;
  int last_priority;  ///< the lowest that gets any births
};

/// What the table's steps hand on from frame to frame.
struct Backlog {
  std::int64_t next_id;
  int waiting_movers;  ///< moving corners for which there was no room
};

/// What the user asks for one point.
struct Request {
  enum class Kind : std::uint8_t { place, place_new, remove };
  std::int64_t id = 0;  ///< negative for place_new
  Vec2 position;
  Kind kind = Kind::place;
  bool from_last_frame = false;  ///< `position` is in the frame before
  bool served = false;
};

/// The table has this many rows for each detected point that may be live; the rest hold lost ones.
inline constexpr int kRowsPerDetected = 2;

struct Settings {
  FlowSettings flow;
  bool anchors = false;
  int top_level = 0;
  int capacity = 0;  ///< rows in the table
  int max_detected = 0;
  int patience = 0;          ///< frames that a lost point is looked for
  float backward_limit = 0;  ///< pixels, at the least; zero is no limit
  float min_corner_score = 0;
  float min_corner_share = 0;  ///< of the frame's strongest score
  int working_level = 0;       ///< on which anchored points are followed, unless they are plain
};

/// Every step gets a copy of this.
struct State {
  Settings settings;
  Pyramid before;
  Pyramid now;
  Plane mask;  ///< without margins; no origin if there is none
  const Discs* discs = nullptr;

  const Point* previous = nullptr;  ///< the table after the frame before
  Point* followed = nullptr;        ///< the same rows, moved to this frame
  Point* current = nullptr;         ///< compacted, with this frame's births
  Backlog* backlog = nullptr;
  TrackState* tracks = nullptr;     ///< by slot
  TrackPatches* patches = nullptr;  ///< by slot
  Step* steps = nullptr;            ///< by row
  Match* matches = nullptr;         ///< by row
  Search* searches = nullptr;       ///< in any order
  Peak* wide_peaks = nullptr;       ///< by wide search, then tile

  Tally* tally = nullptr;
  BlockField guide;
  const Scene* scene_before = nullptr;
  const Scene* scene = nullptr;
  Corners corners;
  Request* requests = nullptr;  ///< in order of id
  int request_count = 0;
  std::int64_t first_free_id = 0;  ///< above every id that the user has chosen
  bool restart = false;            ///< treat this frame as a scene cut

  [[nodiscard]] FT_INLINE View view_before(int level) const {
    return {before, scene_before->aperture, level};
  }
  [[nodiscard]] FT_INLINE View view_now(int level) const { return {now, scene->aperture, level}; }

  /// A pixel of the working level, in those of the full size.
  [[nodiscard]] FT_INLINE float pixel() const { return level_pixel(settings.working_level); }

  /// Why a point may not be at `position`, if there is a reason.
  [[nodiscard]] FT_INLINE Verdict forbids(Vec2 position, float slack = 0) const {
    if (!scene->aperture.contains(position, slack)) return Verdict::left;
    if (mask.origin == nullptr) return Verdict::none;
    const int x = clamp(nearest_int(position.x), 0, mask.width - 1);
    const int y = clamp(nearest_int(position.y), 0, mask.height - 1);
    return *mask.at(x, y) == 0 ? Verdict::masked : Verdict::none;
  }
};

/// A row as the next frame finds it: last frame's news is gone.
FT_INLINE Point aged(Point point) {
  point.verdict = Verdict::none;
  point.age = smaller(point.age + 1, 1 << 30);
  if (point.status == Status::ended) point.status = Status::vacant;
  return point;
}

}  // namespace flowtrack::kernels
