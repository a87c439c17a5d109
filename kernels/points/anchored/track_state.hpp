// What an anchored point remembers. It stays in its slot while the point's row moves.
#pragma once

#include "kernels/points/anchored/align.hpp"
#include "kernels/points/motion.hpp"

namespace flowtrack::kernels {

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
  unmatched,
};

/// Look 0 is from the point's birth. The user's points keep two recent ones as well.
inline constexpr int kLooks = 3;
/// A plain point is followed up to this many levels above the working one.
inline constexpr int kPlainLevels = 2;

struct Look {
  StoredPatch<kAnchorSteps> anchor;
  StoredPatch<kContextSteps> context;
};

struct Supporters {
  PerLane x;  ///< while the point is lost
  PerLane y;
  PerLane trust;
};

/// The part that is kept a lane to a value.
struct TrackPatches {
  std::array<Look, kLooks> looks;
  StoredPatch<kAnchorSteps> full_size;  ///< from its birth, if its level is a smaller one
  Supporters supporters;
};

/// Running means. Each point is judged by its own, so a tile is judged strictly and fur is not.
struct Usual {
  float step_misfit = 0;
  float least_step_misfit = 1;
  float baseline = 0;  ///< the anchor's misfit, slow to rise
  float variance = 0;  ///< of the anchor's residuals
  Vec2 course;         ///< motion beyond the dominant one, in pixels of the full size
  float swerve = 0;    ///< by how much the course differs from that
};

struct TrackState {
  int level = 0;
  std::array<Mat2, kLooks> warps{};  ///< from each look to the picture
  int looks = 1;
  int newest_look = 0;
  int due_look = -1;  ///< to be cut from the frame in which it was last seen
  int steps = 0;      ///< that were accepted, up to some number
  int frames_lost = 0;
  bool has_supporters = false;
  std::array<float, kLooks> look_uncertainty{};
  Vec2 last_seen;
  Vec2 last_dominant;  ///< motion, at its last step
  Usual usual;
  /// The position's variance in square pixels of its level, which steps add to and anchors reduce.
  float uncertainty = 0;
  // While the anchor is worn:
  Vec2 stray;           ///< from where the usual course would have taken it
  float allowance = 0;  ///< the stray that is no surprise

  [[nodiscard]] FT_INLINE bool has_history() const { return steps > 0; }
  [[nodiscard]] FT_INLINE float pixel() const { return level_pixel(level); }
  /// Whether its anchor has fitted all but exactly.
  [[nodiscard]] FT_INLINE bool is_rigid() const {
    return has_history() && usual.baseline < threshold::kRigid;
  }
  /// Whether its course tells where it will be.
  [[nodiscard]] FT_INLINE bool is_steady() const {
    return usual.swerve < threshold::kSteady * pixel();
  }

  /// Whether the dominant motion carries it. `pixel` is one of the working level.
  [[nodiscard]] FT_INLINE bool moves_with_picture(float pixel) const {
    return has_history() &&
           larger(length(usual.course), usual.swerve) <= threshold::kIndependent * pixel;
  }
  /// The uncertainty at which it is more likely adrift than not. A smooth course and steps that
  /// once fitted exactly mean a rigid thing in clean footage, whose anchor has no other cause to
  /// fail.
  [[nodiscard]] FT_INLINE float drift_limit() const {
    using namespace threshold;
    return kDriftBase + kDriftSwerve * square(usual.swerve / pixel()) +
           kDriftCalm * usual.least_step_misfit;
  }

  FT_INLINE void turn(const Mat2& gradient) {
    FT_UNROLL
    for (Mat2& warp : warps) warp = identity_plus(gradient) * warp;
  }
};

/// A point's motion from one frame to the next, as its window finds it.
struct Step {
  Motion motion;
  float misfit = 0;
  float contrast = 1;
  float sigma = 0;
};

/// Where a point is in the new frame, or why it is not. Successive steps fill it in.
struct Match {
  Vec2 position;
  Vec2 motion;    ///< that brought it: a live point's step, or that expected of a lost one
  Mat2 gradient;  ///< of the motion around it
  Vec2 course;    ///< the motion beyond the dominant one
  Vec2 usual_course;
  Vec2 swerve;              ///< of the position, from where the usual course leads
  Vec2 arrival;             ///< the place that is tracked back
  float step_variance = 0;  ///< what the step adds to TrackState::uncertainty
  Fit anchor;
  bool confirmed = false;  ///< the anchor fits, and gave the position
  bool worn = false;       ///< it fits far worse than it used to
  bool doubtful = false;   ///< it is still to be judged
  Verdict loss = Verdict::none;
};

/// The best place of a search.
struct Peak {
  Vec2 position;
  float misfit = Fit::kFailed;
  float rival = Fit::kFailed;  ///< the least misfit of the places apart from it
};

/// When more points than this fail at once, something has covered them.
inline constexpr int kMaxWideSearches = 32;

/// One frame's search for one of the user's points.
struct Search {
  static constexpr int kWide = kLooks;
  int row = 0;
  int wide = -1;                       ///< its number among the wide searches
  std::array<Fit, kWide + 1> finds{};  ///< nearby with each look, then far away
};

}  // namespace flowtrack::kernels
