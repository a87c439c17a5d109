// Lucas-Kanade's Window on a warp.
//
// Each lane owns a patch four pixels wide, one word of each picture row, and keeps its gradients
// in registers. So a row of a correlation is two dot-product instructions, and no shared memory is
// needed. Pixels outside the valid part get zero gradients.
#pragma once

#include "kernels/cuda/warp.cuh"
#include "kernels/points/lucas_kanade.hpp"

namespace flowtrack::kernels::cuda {

/// Patches stand `Columns` abreast and are `Rows` high.
template <int Columns, int Rows>
struct Patches {
  static constexpr int kColumns = Columns;
  static constexpr int kRows = Rows;
  static constexpr int kBands = 32 / Columns;
  static constexpr int kSide = smaller(4 * Columns, kBands* Rows);  ///< of the largest window
};

using NarrowTiling = Patches<6, 5>;
using WideTiling = Patches<8, 8>;
static_assert(WideTiling::kSide >= kMaxWindow);

/// Reads a lane's rows of a picture as words that start at any column.
class PatchReader {
 public:
  __device__ PatchReader(const Plane& plane, int x, int y)
      : words_{reinterpret_cast<const unsigned*>(plane.at(x & ~3, y))},
        stride_{plane.stride / 4},
        shift_{8U * (x & 3)} {}

  /// The word at the first column, and a second with the next `Extra` pixels in its low bytes.
  template <int Extra>
  __device__ uint2 row(int index) const {
    const unsigned* words = words_ + index * stride_;
    const unsigned second = __ldg(words + 1);
    const unsigned third = Extra > 1 ? __ldg(words + 2) : 0;
    return {__funnelshift_r(__ldg(words), second, shift_), __funnelshift_r(second, third, shift_)};
  }

 private:
  const unsigned* words_;
  int stride_;
  unsigned shift_;
};

__device__ __forceinline__ unsigned pixels_from(uint2 row, int column) {
  return __funnelshift_r(row.x, row.y, 8 * column);
}

template <class Tiling>
class WarpWindow {
 public:
  __device__ Template take(const Plane& plane, int left, int top, Rect valid) {
    set_valid(valid);
    const PatchReader reader{plane, left + x_ - 1, top + y_ - 1};
    Filtered<kRows + 2> filtered;
    unsigned gray[kRows + 2];
#pragma unroll
    for (int r = 0; r < kRows + 2; ++r) {
      const uint2 row = reader.row<2>(r);
      gray[r] = pixels_from(row, 1);
#pragma unroll
      for (int c = 0; c < 4; ++c) {
        // Three taps fit in a word twice, so one word serves two columns.
        const unsigned pixels = pixels_from(row, c & 2);
        const int shift = 8 * (c & 1);
        filtered.difference[r][c] =
            dot_taps(pixels, column_taps(c, pack_taps(-1, 0, 1, 0) << shift));
        filtered.smoothed[r][c] = dot_taps(pixels, column_taps(c, pack_taps(1, 2, 1, 0) << shift));
      }
    }
    Template sums = keep_gradients([&](int r, int c) {
      const auto& d = filtered.difference;
      return Gradient{d[r][c] + 2 * d[r + 1][c] + d[r + 2][c],
                      filtered.smoothed[r + 2][c] - filtered.smoothed[r][c]};
    });
    Correlation own;
#pragma unroll
    for (int r = 0; r < kRows; ++r) accumulate(own, gray[r + 1], r);
    sums.own[0] = total(own);
    return sums;
  }

  __device__ Template take(const Plane& plane, int left, int top, Rect valid, Phase phase) {
    set_valid(valid);
    // Blending two neighbouring Sobel filters gives one filter of four taps.
    const int a = phase.x;
    const int not_a = Phase::kSteps - a;
    const unsigned difference_taps = pack_taps(-not_a, -a, not_a, a);
    const unsigned smoothing_taps = pack_taps(not_a, 2 * not_a + a, not_a + 2 * a, a);
    const PatchReader reader{plane, left + x_ - 1, top + y_ - 1};
    Filtered<kRows + 3> filtered;
    uint2 rows[kRows + 3];
#pragma unroll
    for (int r = 0; r < kRows + 3; ++r) {
      rows[r] = reader.row<3>(r);
#pragma unroll
      for (int c = 0; c < 4; ++c) {
        filtered.difference[r][c] =
            dot_taps(pixels_from(rows[r], c), column_taps(c, difference_taps));
        filtered.smoothed[r][c] = dot_taps(pixels_from(rows[r], c), column_taps(c, smoothing_taps));
      }
    }
    const int b = phase.y;
    const int not_b = Phase::kSteps - b;
    Template sums = keep_gradients([&](int r, int c) {
      const auto& d = filtered.difference;
      const auto& s = filtered.smoothed;
      return Gradient{
          Phase::round(not_b * d[r][c] + (2 * not_b + b) * d[r + 1][c] +
                       (not_b + 2 * b) * d[r + 2][c] + b * d[r + 3][c]),
          Phase::round(not_b * (s[r + 2][c] - s[r][c]) + b * (s[r + 3][c] - s[r + 1][c]))};
    });
    sums.own = correlate_rows([&](int r, int c) { return pixels_from(rows[r + 1], c + 1); });
    return sums;
  }

  __device__ Cell correlate(const Plane& plane, int left, int top) const {
    const PatchReader reader{plane, left + x_, top + y_};
    uint2 rows[kRows + 1];
#pragma unroll
    for (int r = 0; r <= kRows; ++r) rows[r] = reader.row<1>(r);
    return correlate_rows([&](int r, int c) { return pixels_from(rows[r], c); });
  }

 private:
  static constexpr int kRows = Tiling::kRows;

  /// Sobel's two horizontal filters.
  template <int Rows>
  struct Filtered {
    int difference[Rows][4];
    int smoothed[Rows][4];
  };

  /// Bit i says whether first + i lies in [begin, end), for i up to 8.
  static __device__ unsigned bits_within(int first, int begin, int end) {
    return (1U << clamp(end - first, 0, 8)) - 1 >> clamp(begin - first, 0, 8)
                                                       << clamp(begin - first, 0, 8);
  }

  __device__ void set_valid(Rect valid) {
    columns_ = bits_within(x_, valid.left, valid.right);
    rows_ =
        lane() < Tiling::kColumns * Tiling::kBands ? bits_within(y_, valid.top, valid.bottom) : 0;
  }

  __device__ unsigned column_taps(int column, unsigned taps) const {
    return (columns_ >> column & 1) != 0 ? taps : 0;
  }

  template <class GradientAt>
  __device__ Template keep_gradients(GradientAt gradient_at) {
    Template sums;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      Gradient g[4];
      int xx = sums.xx;
      int xy = sums.xy;
      int yy = sums.yy;
#pragma unroll
      for (int c = 0; c < 4; ++c) {
        g[c] = gradient_at(r, c);
        xx += g[c].x * g[c].x;
        xy += g[c].x * g[c].y;
        yy += g[c].y * g[c].y;
      }
      gx_[r] = gy_[r] = {};
      if ((rows_ >> r & 1) != 0) {
        sums.xx = xx;
        sums.xy = xy;
        sums.yy = yy;
        gx_[r] = pack_shorts(g[0].x, g[1].x, g[2].x, g[3].x);
        gy_[r] = pack_shorts(g[0].y, g[1].y, g[2].y, g[3].y);
      }
    }
    return {warp_total(sums.xx), warp_total(sums.xy), warp_total(sums.yy)};
  }

  __device__ void accumulate(Correlation& sums, unsigned pixels, int row) const {
    sums.jx = dot_shorts(pixels, gx_[row], sums.jx);
    sums.jy = dot_shorts(pixels, gy_[row], sums.jy);
  }

  static __device__ Correlation total(const Correlation& share) {
    return {warp_total(share.jx), warp_total(share.jy)};
  }

  template <class PixelsAt>
  __device__ Cell correlate_rows(PixelsAt pixels_at) const {
    Cell cell;
#pragma unroll
    for (int corner = 0; corner < 4; ++corner) {
      Correlation share;
#pragma unroll
      for (int r = 0; r < kRows; ++r) accumulate(share, pixels_at(r + corner / 2, corner % 2), r);
      cell[corner] = total(share);
    }
    return cell;
  }

  // Lanes left over by the tiling shadow the last band, with no valid rows.
  const int x_ = lane() % Tiling::kColumns * 4;
  const int y_ = smaller(lane() / Tiling::kColumns, Tiling::kBands - 1) * kRows;
  unsigned columns_;
  unsigned rows_;
  Shorts gx_[kRows];
  Shorts gy_[kRows];
};

}  // namespace flowtrack::kernels::cuda
