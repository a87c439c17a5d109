// A wide search for added points that Lucas-Kanade has lost, such as a thrown ball.
#pragma once

#include "kernels/common/peak.hpp"
#include "kernels/common/settle.hpp"

namespace flowtrack::kernels {

/// The square of level-1 pixels that one search covers.
struct SearchArea {
  FT_INLINE static int side_for(int radius) { return divide_up(2 * radius, kLanes) * kLanes; }

  FT_INLINE SearchArea(const State& state, int search)
      : side{side_for(state.settings.search_radius)},
        row{state.tally->search_row[search]},
        scores{state.search_scores + std::ptrdiff_t{search} * side * side} {
    const Point& point = state.followed[row];
    const Vec2 centre = point.position + state.memory[point.slot].lag;
    left = nearest_int(0.5F * centre.x) - side / 2;
    top = nearest_int(0.5F * centre.y) - side / 2;
  }

  [[nodiscard]] FT_INLINE Vec2 position(Key peak) const {
    const auto at = static_cast<int>(key_tie_breaker(peak));
    const int x = left + at % side;
    const int y = top + at / side;
    return {static_cast<float>(2 * x), static_cast<float>(2 * y)};
  }

  int side;
  int row;
  float* scores;
  int left = 0;
  int top = 0;
};

/// When more points than there are searches fail at once, something has covered them.
FT_INLINE bool is_searched(const State& state, int search) {
  return search < state.tally->searches && state.tally->searches <= kMaxSearches;
}

/// One item per row. The searches are independent, so their order is free.
struct ListSearches {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  FT_INLINE void operator()(int row) const {
    const Point& point = state.followed[row];
    if (!point.added || point.status != Status::lost) return;
    if (point.verdict == Verdict::left || point.verdict == Verdict::masked) return;
    const Memory& memory = state.memory[point.slot];
    if (memory.frames_lost > 1 && !is_on_own_course(memory)) return;
    const int search = atomic_add(state.tally->searches, 1);
    if (search < kMaxSearches) state.tally->search_row[search] = row;
  }
};

/// One warp per line of a search area; each lane correlates the anchor at one place.
struct ScoreSearches {
  State state;

  [[nodiscard]] FT_INLINE int count() const {
    return kMaxSearches * SearchArea::side_for(state.settings.search_radius);
  }

  template <class L>
  FT_INLINE void run(int item) const {
    const int side = SearchArea::side_for(state.settings.search_radius);
    if (!is_searched(state, item / side)) return;
    const SearchArea area{state, item / side};
    const int slot = state.followed[area.row].slot;
    const Anchors& anchors = state.anchors[slot];
    const AnchorPixels& pixels = state.memory[slot].has_recent ? anchors.recent : anchors.birth;
    const Plane& plane = state.now.level[1];
    const int y = area.top + item % side;
    for (int column = 0; column < side; column += kLanes) {
      const int x = area.left + column;
      const bool inside = y >= 0 && y < plane.height && x > -kLanes && x < plane.width;
      L::store(inside ? correlate<L>(pixels, plane, x, y) : typename L::Float{0.0F},
               area.scores + (item % side * side + column));
    }
  }

 private:
  /// Uses the anchor's samples that fall on pixels of level 1.
  template <class L>
  FT_INLINE typename L::Float correlate(const AnchorPixels& pixels, const Plane& plane, int x,
                                        int y) const {
    using Float = typename L::Float;
    constexpr float kMidGray = 128;
    const Disc& disc = *state.disc;
    float weight = 0;
    float t = 0;
    float tt = 0;
    Float i = 0.0F;
    Float ii = 0.0F;
    Float ti = 0.0F;
    for (const int sample : disc.even) {
      const float w = disc.weight[sample];
      const float anchor = static_cast<float>(pixels[sample] & 255) - kMidGray;
      const Float picture = L::load_pixels(plane.at(x + static_cast<int>(disc.x[sample]) / 2,
                                                    y + static_cast<int>(disc.y[sample]) / 2)) -
                            kMidGray;
      weight += w;
      t += w * anchor;
      tt += w * anchor * anchor;
      i = L::fma(picture, w, i);
      ii = L::fma(picture * w, picture, ii);
      ti = L::fma(picture, w * anchor, ti);
    }
    // Twice the covariance over the summed variances: a correlation that also asks for the same
    // contrast, so that noise in a flat area does not score.
    const Float variances = ii - i * i * (1 / weight) + (tt - t * t / weight + weight);
    return L::select(covers<L>(plane, L::index() + static_cast<float>(x), static_cast<float>(y)),
                     (ti - i * (t / weight)) * 2.0F / variances, 0.0F);
  }
};

/// One warp per search. A find must be clear, unrivalled, and new in that place.
struct SettleSearches {
  State state;

  [[nodiscard]] FT_INLINE static int count() { return kMaxSearches; }

  template <class L>
  FT_INLINE void run(int search) const {
    constexpr float kMinPeak = 0.6F;
    constexpr float kMaxRival = 0.85F;
    constexpr float kMinLikeness = 0.85F;
    constexpr float kMaxKinshipLoss = 0.2F;
    constexpr float kNovelty = 0.1F;
    if (!is_searched(state, search)) return;
    const SearchArea area{state, search};
    const Key peak = find_peak<L>(area.scores, area.side);
    const Key rival = find_peak<L>(area.scores, area.side, static_cast<int>(key_tie_breaker(peak)),
                                   kAnchorRadius / 3);
    if (key_score(peak) < kMinPeak || key_score(rival) > kMaxRival * key_score(peak)) return;

    const Point& point = state.previous[area.row];
    Match match = fit_anchors<L>(state, point.slot, area.position(peak), 0);
    if (!convincing(match.fit, kMinLikeness) ||
        match.kinship < state.memory[point.slot].usual_kinship - kMaxKinshipLoss ||
        state.forbids(match.fit.position) != Verdict::none)
      return;

    const Vec2 place = match.fit.position;
    const Surroundings around{state, place};
    const Flow back =
        photometric_flow<L>(state.now, state.before, place, -1 * around.local, 0, state.settings);
    if (back.likeness > match.fit.likeness - kNovelty) return;

    // A lost point's row has been carried along since it was last seen.
    const auto frames = static_cast<float>(state.memory[point.slot].frames_lost);
    const Vec2 motion = (1 / frames) * (place - point.position + (frames - 1) * around.dominant);
    match.flow_likeness = match.fit.likeness;
    L::once([&] { accept(state, area.row, match, motion, around); });
  }
};

}  // namespace flowtrack::kernels
