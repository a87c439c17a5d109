// Shi-Tomasi corners: the best in each cell of a grid, and how they compare with their neighbours.
#pragma once

#include "kernels/common/pyramid.hpp"

namespace flowtrack::kernels {

/// Gradients are summed over a square of this radius.
inline constexpr int kCornerRadius = 2;
inline constexpr int kCornerSide = 2 * kCornerRadius + 1;
/// No corner is nearer than this to the picture's edge, where it would be half seen.
inline constexpr int kCornerInset = 6;
/// A score is this many times the mean squared slope in the weakest direction.
inline constexpr float kCornerScoreGain = square(kCornerSide * kSobelGain);

FT_INLINE float corner_score(int xx, int xy, int yy) {
  return smaller_eigenvalue(static_cast<float>(xx), static_cast<float>(xy), static_cast<float>(yy));
}

FT_INLINE Key corner_key(float score, int x, int y) { return make_key(score, y << 16 | x); }

FT_INLINE Vec2 corner_position(Key key) {
  return {static_cast<float>(key & 0xFFFF), static_cast<float>(key >> 16 & 0xFFFF)};
}

/// Square cells over a picture, row by row.
struct Grid {
  int side = 1;
  int columns = 0;
  int rows = 0;

  [[nodiscard]] FT_INLINE int size() const { return columns * rows; }
  [[nodiscard]] FT_INLINE int column_of(Vec2 p) const {
    return clamp(nearest_int(p.x) / side, 0, columns - 1);
  }
  [[nodiscard]] FT_INLINE int row_of(Vec2 p) const {
    return clamp(nearest_int(p.y) / side, 0, rows - 1);
  }
  [[nodiscard]] FT_INLINE int cell_of(Vec2 p) const { return row_of(p) * columns + column_of(p); }

  /// Calls `visit` with the cell of `p` and those that touch it.
  template <class Visit>
  FT_INLINE void around(Vec2 p, Visit visit) const {
    const int column = column_of(p);
    const int row = row_of(p);
    FT_UNROLL
    for (int dy = -1; dy <= 1; ++dy) {
      FT_UNROLL
      for (int dx = -1; dx <= 1; ++dx) {
        visit(clamp(row + dy, 0, rows - 1) * columns + clamp(column + dx, 0, columns - 1));
      }
    }
  }
};

/// Blocks of three sizes spread the points: a corner is preferred for each size at which it is the
/// best in a block that has no point yet.
inline constexpr int kBlockSizes = 3;

struct Blocks {
  Grid grid;
  Key* best = nullptr;
  int* taken = nullptr;
};

/// One frame's corners. The arrays start as zeros.
struct Corners {
  Grid grid;            ///< its side is also the least distance between a new point and any other
  Key* best = nullptr;  ///< by cell
  int* crowded = nullptr;   ///< by cell: its corner is too near a better one, or a live point
  int* eldest = nullptr;    ///< by cell: the first live row there, counted from the table's end
  int* priority = nullptr;  ///< by cell
  Key* strongest = nullptr;
  std::array<Blocks, kBlockSizes> blocks{};

  [[nodiscard]] FT_INLINE bool too_near(Key corner, Vec2 position) const {
    const Vec2 gap = corner_position(corner) - position;
    return dot(gap, gap) < static_cast<float>(square(grid.side));
  }
};

/// The input of the kernel that fills Corners::best.
struct CornerSearch {
  Plane plane;
  Plane mask;
  float min_score = 0;  ///< above zero
  Grid grid;
  Key* best = nullptr;
};

/// One item per cell. It needs no tracks, so it runs while they are followed.
struct CompareCorners {
  Corners corners;

  [[nodiscard]] FT_INLINE int count() const { return corners.grid.size(); }

  FT_INLINE void operator()(int cell) const {
    const Key own = corners.best[cell];
    if (own == 0) return;
    const Vec2 position = corner_position(own);
    bool crowded = false;
    corners.grid.around(position, [&](int other) {
      crowded |= corners.best[other] > own && corners.too_near(corners.best[other], position);
    });
    if (crowded) {
      corners.crowded[cell] = 1;
      return;
    }
    FT_UNROLL
    for (const Blocks& blocks : corners.blocks) {
      atomic_max(blocks.best[blocks.grid.cell_of(position)], own);
    }
  }
};

/// One warp.
struct FindStrongestCorner {
  Corners corners;

  [[nodiscard]] FT_INLINE static int count() { return 1; }

  template <class L>
  FT_INLINE void run(int /*item*/) const {
    const Blocks& largest = corners.blocks.back();
    Key best = 0;
    for (int i = L::first(); i < largest.grid.size(); i += L::kStride) {
      best = larger(best, largest.best[i]);
    }
    best = L::maximum(best);
    L::once([&] { *corners.strongest = best; });
  }
};

}  // namespace flowtrack::kernels
