// The tracker's state, as the steps of one frame see it. All of it lives in device memory.
#pragma once

#include "kernels/common/anchor_fit.hpp"
#include "kernels/common/corners.hpp"
#include "kernels/common/frame_shift.hpp"
#include "kernels/common/lucas_kanade.hpp"

namespace flowtrack::kernels {

enum class Status : std::uint8_t {
  vacant,
  live,
  lost,   ///< not seen, but carried along and looked for
  ended,  ///< kept for one frame, to report why
};

/// What happened to a point in this frame. The public EventKind has the same values.
enum class Verdict : std::uint8_t {
  none,
  born,
  recovered,
  corrected,
  left,
  covered,
  faded,
  inconsistent,
  merged,
  masked,
  cut,
  replaced,
  removed,
};

/// A row of the table of points. Rows stand in order of birth, the vacant ones last.
struct Point {
  std::int64_t id = 0;
  Vec2 position;
  Vec2 motion;  ///< since the frame before
  float quality = 0;
  int slot = 0;  ///< where its Memory is. Vacant rows keep the free slots
  int age = 0;   ///< frames since it was born or corrected
  Status status = Status::vacant;
  Verdict verdict = Verdict::none;
  bool added = false;  ///< given by the user, not detected
};

/// What an anchored point remembers. It stays in its slot while the point's row moves.
struct Memory {
  Pose birth;
  Pose recent;  ///< while there is one, birth.warp leads to the recent anchor, not the picture
  bool has_recent = false;
  bool recent_is_due = false;  ///< it is still to be cut, from the frame in which it was wanted
  bool independent = false;    ///< it last moved unlike its surroundings
  int frames_lost = 0;
  Vec2 lag;  ///< while it is lost: from where it is carried to where its own motion would take it
  // Running means:
  float usual_misfit = 0;  ///< one less the likeness from frame to frame
  float usual_kinship = 1;
  Vec2 usual_course;  ///< motion beyond the dominant one

  /// Expects the next frame to turn and scale the point's look as this one did the whole picture.
  FT_INLINE void turn_with(const Mat2& gradient) {
    const Mat2 turn{1 + gradient.xx, gradient.xy, gradient.yx, 1 + gradient.yy};
    if (has_recent) {
      recent.warp = turn * recent.warp;
    } else {
      birth.warp = turn * birth.warp;
    }
  }

  [[nodiscard]] FT_INLINE Pose birth_pose() const {
    return {birth.point, has_recent ? recent.warp * birth.warp : birth.warp};
  }
};

struct Anchors {
  AnchorPixels birth;
  AnchorPixels recent;
};

/// A point's place in the new frame, until it is settled.
struct Match {
  Fit fit;
  float flow_likeness = -1;
  float kinship = 1;  ///< the likeness to the birth anchor, even if the recent one was fitted
  Verdict loss = Verdict::covered;  ///< none, if it was found
  bool on_birth_anchor = true;

  [[nodiscard]] FT_INLINE bool found() const { return loss == Verdict::none; }
};

/// The picture is cut into these regions, and the best match in each speaks for it.
inline constexpr int kRegionColumns = 32;
inline constexpr int kRegionRows = 16;
inline constexpr int kRegions = kRegionColumns * kRegionRows;
inline constexpr int kMotionHypotheses = 32;

/// By region: its best match's position from the picture's centre, and motion.
struct Votes {
  std::array<float, kRegions> x;
  std::array<float, kRegions> y;
  std::array<float, kRegions> dx;
  std::array<float, kRegions> dy;
  std::array<float, kRegions> weight;  ///< one, or zero without a match
};

/// motion(p) = at_centre + gradient * (p - centre of the picture).
struct Motion {
  Vec2 at_centre;
  Mat2 gradient{0, 0, 0, 0};
};

inline constexpr int kMaxSearches = 32;
inline constexpr int kPriorities = 256;

/// Counts and votes of one frame. It starts as zero bytes.
struct Tally {
  std::array<int, CorrelateShifts::kScores> shift_scores;
  int survivors;  ///< of the points that had been followed before
  int casualties;
  std::array<Key, kRegions> region_vote;  ///< likeness and row of each region's best match
  Votes votes;
  Key best_hypothesis;
  std::array<Motion, kMotionHypotheses> hypotheses;
  std::array<Vec2, kRegions> local_motion;  ///< beyond the dominant motion
  int doubts;                               ///< entries of State::doubtful
  int searches;
  std::array<int, kMaxSearches> search_row;
  int rows;              ///< in use after compaction
  int wanted;            ///< detected points that are missing
  std::int64_t next_id;  ///< before this frame's births
  int appended;          ///< rows that the user's requests added
  int numbered;          ///< those of them that took a new id
  /// Free corners by priority, in several copies so that the atomics don't all queue at one place.
  std::array<std::array<int, kPriorities>, 16> candidates;
  std::array<int, kPriorities> all_candidates;
  int last_priority;  ///< the lowest that gets any births
};

/// The user's wish for one point.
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
  int top_level = 0;
  int capacity = 0;  ///< rows in the table
  int max_detected = 0;
  int patience = 0;          ///< frames that a lost point is looked for
  float backward_limit = 0;  ///< pixels; zero turns the forward-backward check off
  float min_corner_score = 0;
  float min_corner_share = 0;  ///< of the frame's strongest score
  int search_radius = 0;       ///< on level 1
};

/// Every step gets a copy of this.
struct State {
  Settings settings;
  Pyramid before;
  Pyramid now;
  Plane mask;  ///< without margins; no origin if there is none
  const Disc* disc = nullptr;

  const Point* previous = nullptr;  ///< the table after the frame before
  Point* followed = nullptr;        ///< the same rows, moved to this frame
  Point* current = nullptr;         ///< compacted, with this frame's births
  std::int64_t* next_id = nullptr;
  Memory* memory = nullptr;    ///< by slot
  Anchors* anchors = nullptr;  ///< by slot
  Flow* flows = nullptr;       ///< by row
  Match* matches = nullptr;    ///< by row
  int* doubtful = nullptr;     ///< rows that need more pixel work, in any order
  float* search_scores = nullptr;

  Tally* tally = nullptr;
  const FrameShift* shift = nullptr;
  Corners corners;
  Request* requests = nullptr;  ///< in order of id
  int request_count = 0;
  std::int64_t first_free_id = 0;  ///< above every id that the user has chosen
  bool restart = false;            ///< treat this frame as a scene cut

  /// Why a point may not be at `position`, if there is a reason.
  [[nodiscard]] FT_INLINE Verdict forbids(Vec2 position) const {
    if (!now.level[0].contains(position)) return Verdict::left;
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
