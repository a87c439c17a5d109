// New points: those that the user asks for, then corners in place of the detected ones that ended.
#pragma once

#include "kernels/points/table.hpp"

namespace flowtrack::kernels {

FT_INLINE void give_birth(Point& row, std::int64_t id, Vec2 position, bool added) {
  row = {id, position, {}, 1, row.slot, 0, Status::live, Verdict::born, added};
}

/// One warp per request: moves a position that was picked in the frame before into this one.
struct CarryRequests {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.request_count; }

  template <class L>
  FT_INLINE void run(int item) const {
    Request& request = state.requests[item];
    if (!request.from_last_frame || state.tally->channel_changed) return;
    const Flow flow = lucas_kanade<typename L::Window>(
        state.before, state.now, request.position, state.settings.top_level, state.settings.flow);
    const Vec2 position = request.position + flow.shift;
    if (flow.status != FlowStatus::found || !state.now.level[0].contains(position)) return;
    L::once([&] { request.position = position; });
  }
};

/// One item per row, before compaction: serves the requests that name a point in the table.
struct ServeRequests {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  FT_INLINE void operator()(int row) const {
    Point& point = state.followed[row];
    Request* request = point.status == Status::vacant ? nullptr : find(point.id);
    if (request == nullptr) return;
    request->served = true;
    const Point& previous = state.previous[row];
    const bool was_seen = previous.status == Status::live;
    if (request->kind == Request::Kind::remove) {
      point.status = Status::ended;
      point.verdict = was_seen ? Verdict::removed : Verdict::none;
      return;
    }
    // Where the point was followed, the correction itself is no motion.
    const bool followed = point.status == Status::live;
    const Vec2 motion = followed   ? point.motion
                        : was_seen ? request->position - previous.position
                                   : Vec2{};
    give_birth(point, point.id, request->position, true);
    point.motion = motion;
    point.verdict = Verdict::corrected;
  }

 private:
  [[nodiscard]] FT_INLINE Request* find(std::int64_t id) const {
    int low = 0;
    for (int high = state.request_count; low < high;) {
      const int middle = (low + high) / 2;
      if (state.requests[middle].id < id) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < state.request_count && state.requests[low].id == id ? &state.requests[low]
                                                                     : nullptr;
  }
};

/// A scan over the requests, after compaction: the rest become new rows.
struct AppendRequests {
  State state;

  enum : std::uint8_t { kAppended, kNumbered };

  [[nodiscard]] FT_INLINE int count() const { return state.request_count; }

  [[nodiscard]] FT_INLINE Counts measure(int item) const {
    const Request& request = state.requests[item];
    return {!request.served && request.kind != Request::Kind::remove ? 1 : 0,
            request.kind == Request::Kind::place_new ? 1 : 0};
  }

  FT_INLINE void place(int item, const Counts& own, const Counts& before,
                       const Counts& total) const {
    Tally& tally = *state.tally;
    const Request& request = state.requests[item];
    const int room = state.settings.capacity - tally.rows - tally.wanted;
    if (own[kAppended] == 1 && before[kAppended] < room) {
      const std::int64_t id = own[kNumbered] == 1 ? tally.next_id + before[kNumbered] : request.id;
      const int row = tally.rows + before[kAppended];
      give_birth(state.current[row], id, request.position, true);
      occupy(state, request.position, row);
    }
    if (item == 0) {
      tally.appended = clamp(room, 0, total[kAppended]);
      tally.numbered = total[kNumbered];
      state.backlog->next_id = tally.next_id + total[kNumbered];
    }
  }
};

/// One item per cell. Priority counts quarter octaves of score, plus bonuses for empty blocks and
/// for moving.
struct RankCorners {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.corners.grid.size(); }

  FT_INLINE void operator()(int cell) const {
    constexpr int kEmptyBlockBonus = 16;
    constexpr int kMoverBonus = 96;
    const Corners& corners = state.corners;
    const Key corner = corners.best[cell];
    if (corner == 0 || corners.crowded[cell] != 0) return;
    const float score = key_score(corner);
    if (score < state.settings.min_corner_share * key_score(*corners.strongest)) return;
    const bool favoured = corners.moving[cell] != 0 && state.tally->favours_movers;
    if (favoured) atomic_add(state.tally->free_movers, 1);
    if (state.tally->wanted == 0) return;

    // The exponent and two bits of the mantissa are a logarithm.
    int priority = 1 + ((std::bit_cast<int>(score) - std::bit_cast<int>(1.0F)) >> 21);
    if (favoured) priority += kMoverBonus;
    FT_UNROLL
    for (const Blocks& blocks : corners.blocks) {
      const int block = blocks.grid.cell_of(corners.position(corner));
      if (blocks.eldest[block] == 0 && blocks.best[block] == corner) priority += kEmptyBlockBonus;
    }
    priority = clamp(priority, 1, kPriorities - 1);
    corners.priority[cell] = priority;
    auto& copies = state.tally->candidates;
    atomic_add(copies[cell % copies.size()][priority], 1);
  }
};

/// One warp: the highest priority down to which there are enough corners.
struct ChooseLastPriority {
  State state;

  [[nodiscard]] FT_INLINE static int count() { return 1; }

  template <class L>
  FT_INLINE void run(int /*item*/) const {
    auto& copies = state.tally->candidates;
    FT_UNROLL_BY(8)
    for (int i = L::first(); i < kPriorities; i += L::kStride) {
      int corners = 0;
      for (const auto& copy : copies) corners += copy[i];
      state.tally->all_candidates[i] = corners;
    }
    L::once([] {});  // the lanes now read each other's sums
    int last = 0;
    for (int step = kPriorities / 2; step > 0; step /= 2) {
      int corners = 0;
      for (int i = last + step + L::first(); i < kPriorities; i += L::kStride) {
        corners += state.tally->all_candidates[i];
      }
      if (L::total(corners) >= state.tally->wanted) last += step;
    }
    L::once([&] { state.tally->last_priority = larger(last, 1); });
  }
};

/// A scan over the cells.
struct BearCorners {
  State state;

  enum : std::uint8_t { kAbove, kTied };

  [[nodiscard]] FT_INLINE int count() const { return state.corners.grid.size(); }

  [[nodiscard]] FT_INLINE Counts measure(int cell) const {
    const int priority = state.corners.priority[cell];
    const int last = state.tally->last_priority;
    return {priority > last ? 1 : 0, priority == last ? 1 : 0};
  }

  FT_INLINE void place(int cell, const Counts& own, const Counts& before,
                       const Counts& total) const {
    const Tally& tally = *state.tally;
    // Ties are thinned evenly, or a regular pattern would get all its points at the top.
    const std::int64_t quota = smaller(tally.wanted - total[kAbove], total[kTied]);
    const auto chosen = [&](int ties) {
      return static_cast<int>(ties * quota / larger(total[kTied], 1));
    };
    const std::int64_t first_id = tally.next_id + tally.numbered;
    if (own[kAbove] == 1 ||
        (own[kTied] == 1 && chosen(before[kTied] + 1) > chosen(before[kTied]))) {
      const int birth = before[kAbove] + chosen(before[kTied]);
      Point& row = state.current[tally.rows + tally.appended + birth];
      give_birth(row, first_id + birth, state.corners.position(state.corners.best[cell]), false);
      row.moving = state.corners.moving[cell] != 0;
    }
    if (cell == 0)
      *state.backlog = {first_id + total[kAbove] + quota,
                        larger(tally.free_movers - tally.wanted, 0)};
  }
};

}  // namespace flowtrack::kernels
