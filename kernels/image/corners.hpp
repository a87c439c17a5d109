// Shi-Tomasi corners: the best in each cell of a grid.
#pragma once

#include "kernels/image/pyramid.hpp"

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
  int* eldest = nullptr;  ///< as in Corners; zero if the block has no point
};

/// The picture is cut into these parts to tell the scene's strongest corner from a caption's.
inline constexpr int kPartColumns = 4;
inline constexpr int kPartRows = 8;
inline constexpr int kParts = kPartColumns * kPartRows;

/// One frame's corners. The arrays start as zeros. Grids are in pixels of the full size.
struct Corners {
  int level = 0;        ///< on which they are found, and in whose pixels their keys are
  Grid grid;            ///< its side is also the least distance between a new point and any other
  Key* best = nullptr;  ///< by cell
  int* crowded = nullptr;   ///< by cell: its corner is too near a better one, or a live point
  int* moving = nullptr;    ///< by cell: its corner does not move with the picture
  int* eldest = nullptr;    ///< by cell: the first live row there, counted from the table's end
  int* priority = nullptr;  ///< by cell
  Key* part_best = nullptr;
  Key* strongest = nullptr;
  std::array<Blocks, kBlockSizes> blocks{};

  [[nodiscard]] FT_INLINE Vec2 position(Key corner) const {
    return level_pixel(level) * corner_position(corner);
  }
  [[nodiscard]] FT_INLINE bool too_near(Key corner, Vec2 other) const {
    const Vec2 gap = position(corner) - other;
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

}  // namespace flowtrack::kernels
