// Searching for the user's lost points: near where they were carried and, just after their loss,
// far and wide, as for a thrown ball.
#pragma once

#include "kernels/points/anchored/recover.hpp"
#include "kernels/points/anchored/search_tile.hpp"
#include "kernels/points/dominant_motion.hpp"

namespace flowtrack::kernels {

inline constexpr int kWideSide = 9;  ///< in tiles
inline constexpr int kWideTiles = kWideSide * kWideSide;

FT_INLINE bool is_searched_widely(const State& state, int wide) {
  const int searches = state.tally->wide_searches;
  return wide >= 0 && wide < searches && searches <= kMaxWideSearches;
}

/// Since a lost point was last seen, if it is now at `fit`.
FT_INLINE Vec2 mean_motion(const TrackState& track, const Fit& fit) {
  return (1 / static_cast<float>(track.frames_lost)) * (fit.position - track.last_seen);
}

/// One warp per tile of each wide search.
struct SearchWidely {
  State state;

  [[nodiscard]] FT_INLINE static int count() { return kMaxWideSearches * kWideTiles; }

  template <class L>
  FT_INLINE void run(int item) const {
    if (!is_searched_widely(state, item / kWideTiles)) return;
    const Point& point = state.followed[state.tally->wide_search_row[item / kWideTiles]];
    const TrackState& track = state.tracks[point.slot];
    const int tile = item % kWideTiles;
    const Vec2 offset = as_vec2(tile % kWideSide - kWideSide / 2, tile / kWideSide - kWideSide / 2);
    const Vec2 centre = point.position + kTileSide * level_pixel(track.level + 1) * offset;
    const Peak peak = SearchTile<L>{state, point.slot, track.newest_look, centre}.best(0);
    L::once([&] { state.wide_peaks[item] = peak; });
  }
};

/// Warps take turns at each search's finds, whose number the host does not know.
struct TryFinds {
  State state;

  [[nodiscard]] FT_INLINE int count() const {
    return smaller(kFinds * state.settings.capacity, 4096);
  }

  template <class L>
  FT_INLINE void run(int warp) const {
    for (int i = warp; i < kFinds * state.tally->searches; i += count()) {
      Search& search = state.searches[i / kFinds];
      const Fit fit = try_find<L>(search, i % kFinds);
      L::once([&] { search.finds[i % kFinds] = fit; });
    }
  }

 private:
  static constexpr int kFinds = Search::kWide + 1;

  template <class L>
  [[nodiscard]] FT_INLINE Fit try_find(const Search& search, int find) const {
    using namespace threshold;
    const Point& point = state.followed[search.row];
    const TrackState& track = state.tracks[point.slot];
    const bool wide = find == Search::kWide;
    const int look = wide ? track.newest_look : find;
    if (wide ? !is_searched_widely(state, search.wide) : !has_turn(track, look)) return {};
    const Peak peak =
        wide ? widest_peak<L>(search.wide, level_pixel(track.level + 1))
             : SearchTile<L>{state, point.slot, look, point.position}.best(kSearchPull);
    const bool is_clear = peak.misfit < kRatioTest * peak.rival ||
                          (!wide && within(peak.position, point.position, kNear * track.pixel()));
    if (peak.misfit > (wide ? kJumpMisfit : kAlike) || !is_clear) return {};
    const Fit fit = align_affine<L>(
        state.view_now(track.level), state.patches[point.slot].looks[look].anchor,
        state.discs->anchor, peak.position, track.warps[look], return_alignment(state));
    if (wide ? fit.misfit > kJumpMisfit || state.forbids(fit.position) != Verdict::none
             : !is_likely_return(state, track, look, fit, point.position))
      return {};
    const Vec2 motion = wide ? dominant_motion(state, fit.position).at_centre : point.motion;
    const Origin origin = step_back<L>(state, fit.position, motion, Motion{}.gradient, track.level);
    return (wide ? has_jumped_to(track, fit, origin) : !is_passing_by(state, track, origin, motion))
               ? fit
               : Fit{};
  }

  /// After a while the looks take turns, so that a hidden point costs little more than a seen one.
  FT_INLINE static bool has_turn(const TrackState& track, int look) {
    return look < track.looks && (track.frames_lost <= threshold::kEagerFrames ||
                                  track.frames_lost % track.looks == look);
  }

  template <class L>
  [[nodiscard]] FT_INLINE Peak widest_peak(int wide, float pixel) const {
    const Peak* peaks = state.wide_peaks + std::ptrdiff_t{wide} * kWideTiles;
    const auto least = [&](auto is_allowed) {
      Key best = 0;
      for (int tile = L::first(); tile < kWideTiles; tile += L::kStride) {
        if (is_allowed(peaks[tile]))
          best = larger(best, make_key(1 / (1 + peaks[tile].misfit), tile));
      }
      best = L::maximum(best);
      return best != 0 ? peaks[key_tie_breaker(best)] : Peak{};
    };
    Peak peak = least([](const Peak& /*any*/) { return true; });
    const Peak other = least([&](const Peak& each) {
      return !within(each.position, peak.position, threshold::kRivalGap * pixel);
    });
    peak.rival = smaller(peak.rival, other.misfit);
    return peak;
  }

  /// What is at `fit` must be new in that place, or have come there from where the point was.
  FT_INLINE static bool has_jumped_to(const TrackState& track, const Fit& fit,
                                      const Origin& origin) {
    return origin.misfit > fit.misfit + threshold::kNovelty ||
           within(origin.motion, mean_motion(track, fit), threshold::kNear * track.pixel());
  }
};

/// One item per search: takes the best find nearby, or else the one far away.
struct SettleSearches {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  FT_INLINE void operator()(int item) const {
    if (item >= state.tally->searches) return;
    const Search& search = state.searches[item];
    const Point& point = state.followed[search.row];
    const TrackState& track = state.tracks[point.slot];
    int best = 0;
    for (int look = 1; look < kLooks; ++look) {
      if (search.finds[look].misfit < search.finds[best].misfit) best = look;
    }
    if (const Fit& near = search.finds[best]; near.misfit < Fit::kFailed) {
      take_back(state, search.row, near, best, point.motion);
    } else if (const Fit& far = search.finds[Search::kWide]; far.misfit < Fit::kFailed) {
      take_back(state, search.row, far, track.newest_look, mean_motion(track, far));
    }
  }
};

}  // namespace flowtrack::kernels
