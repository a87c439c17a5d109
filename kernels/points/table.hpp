// Keeping the table of points: merges, scene cuts, the limit, and compaction.
#pragma once

#include "kernels/common/step.hpp"
#include "kernels/points/state.hpp"

namespace flowtrack::kernels {

FT_INLINE bool is_scene_cut(const State& state) {
  return state.restart || state.scene->cut || state.tally->channel_changed;
}

/// Keeps new points away from the live one in `row`.
FT_INLINE void occupy(const State& state, Vec2 position, int row) {
  if (state.settings.max_detected == 0) return;
  const Corners& corners = state.corners;
  // All the loads come first, so that they wait side by side.
  std::array<Key, 9> corner{};
  std::array<int, 9> cells{};
  int i = 0;
  corners.grid.around(position, [&](int cell) {
    corner[i] = corners.best[cell];
    cells[i++] = cell;
  });
  FT_UNROLL
  for (i = 0; i < 9; ++i) {
    if (corners.too_near(corner[i], position)) atomic_max(corners.crowded[cells[i]], 1);
  }
  FT_UNROLL
  for (const Blocks& blocks : corners.blocks) {
    atomic_max(blocks.eldest[blocks.grid.cell_of(position)], state.settings.capacity - row);
  }
}

/// One item per row: notes where the live points are, and the eldest in each cell, which outlives
/// a merge.
struct ClaimCells {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  FT_INLINE void operator()(int row) const {
    const Point& point = state.followed[row];
    if (point.status != Status::live) return;
    atomic_max(state.corners.eldest[state.corners.grid.cell_of(point.position)], count() - row);
    if (!is_scene_cut(state)) occupy(state, point.position, row);
  }
};

/// A scan over the rows: ends what must end, and moves the vacant rows to the back.
struct CompactTable {
  State state;

  enum : std::uint8_t {
    kAdded,
    kDetected,   ///< live, or with a verdict to report
    kStaying,    ///< of those: live, and live before
    kReturning,  ///< of those: recovered in this frame
    kDormant,    ///< lost detected points, which stay while there is room
    kMoving,     ///< of those that are staying
    kSpare,      ///< of the others that are staying: with an older point nearby
  };

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  [[nodiscard]] FT_INLINE Counts measure(int row) const {
    const Point& point = state.followed[row];
    const bool has_news = point.verdict != Verdict::none;
    const bool live = point.status == Status::live;
    const bool cut = is_cut(point);
    Counts counts{};
    if (!live && !has_news && (cut || point.status != Status::lost)) return counts;
    counts[kAdded] = point.added ? 1 : 0;
    if (point.added) return counts;
    counts[kDetected] = live || has_news ? 1 : 0;
    counts[point.verdict == Verdict::recovered ? kReturning : kStaying] =
        live && !cut && !has_merged(row) ? 1 : 0;
    counts[kDormant] = 1 - counts[kDetected];
    if (counts[kStaying] == 1)
      counts[point.moving ? kMoving : kSpare] = point.moving || has_elder(row) ? 1 : 0;
    return counts;
  }

  FT_INLINE void place(int row, const Counts& own, const Counts& before,
                       const Counts& total) const {
    const int limit = state.settings.max_detected;
    const int room = kRowsPerDetected * limit - total[kDetected];
    // Points that come back fill the gaps first. Beyond that, a few a frame take the places of the
    // youngest, and the others wait their turn.
    constexpr int kPointsPerReplacement = 500;
    const int admitted =
        smaller(total[kReturning],
                smaller(limit, limit - total[kStaying] + divide_up(limit, kPointsPerReplacement)));
    const int gaps = limit - total[kStaying] - admitted;
    // Moving things get their share in place of the youngest points that are not missed.
    const int owed = limit / threshold::kMoversShare - total[kMoving];
    const int claims = smaller(smaller(state.backlog->waiting_movers, owed),
                               divide_up(limit, threshold::kMoversPace));
    const int evicted = gaps < 0 ? 0 : clamp(smaller(claims, room) - gaps, 0, total[kSpare]);
    const int wanted = clamp(gaps + evicted, 0, room);
    const int dormant = smaller(room - wanted, total[kDormant]);
    const int rows = total[kAdded] + total[kDetected] + dormant;
    const int kept_before = before[kAdded] + before[kDetected] + smaller(before[kDormant], dormant);
    const bool kept =
        own[kDormant] == 1 ? before[kDormant] < dormant : own[kAdded] + own[kDetected] == 1;

    Point point = state.followed[row];
    if (!kept) {
      point = {.slot = point.slot};
    } else if (is_cut(point)) {
      end(point, Verdict::cut);
    } else if (point.status == Status::live && !point.added) {
      if (own[kStaying] + own[kReturning] == 0) end(point, Verdict::merged);
      if (own[kStaying] == 1 && before[kStaying] >= limit - admitted) end(point, Verdict::replaced);
      if (own[kSpare] == 1 && before[kSpare] >= total[kSpare] - evicted)
        end(point, Verdict::replaced);
      if (own[kReturning] == 1 && before[kReturning] >= admitted) {
        point.status = Status::lost;
        point.verdict = Verdict::none;
      }
    }
    state.current[kept ? kept_before : rows + row - kept_before] = point;
    if (row == 0) {
      state.backlog->next_id = larger(state.backlog->next_id, state.first_free_id);
      state.tally->next_id = state.backlog->next_id;
      state.tally->rows = rows;
      state.tally->wanted = wanted;
      state.tally->favours_movers = owed > 0;
    }
  }

 private:
  /// What the user did to a point in this very frame stands.
  [[nodiscard]] FT_INLINE bool is_cut(const Point& point) const {
    return point.verdict != Verdict::corrected && point.verdict != Verdict::removed &&
           is_scene_cut(state);
  }

  FT_INLINE static void end(Point& point, Verdict why) {
    point.status = Status::ended;
    // Its loss was reported before, and its return never was.
    point.verdict = point.verdict == Verdict::recovered ? Verdict::none : why;
  }

  [[nodiscard]] FT_INLINE bool has_elder(int row) const {
    const Blocks& blocks = state.corners.blocks[1];
    return blocks.eldest[blocks.grid.cell_of(state.followed[row].position)] > count() - row;
  }

  [[nodiscard]] FT_INLINE bool has_merged(int row) const {
    const float distance = smaller(1.5F, 0.5F * static_cast<float>(state.corners.grid.side));
    const Vec2 position = state.followed[row].position;
    bool merged = false;
    state.corners.grid.around(position, [&](int cell) {
      const int other = count() - state.corners.eldest[cell];
      merged |= other < row && within(state.followed[other].position, position, distance);
    });
    return merged;
  }
};

}  // namespace flowtrack::kernels
