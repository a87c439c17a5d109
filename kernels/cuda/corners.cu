// The best Shi-Tomasi corner of each cell.

#include "kernels/common/lanes.hpp"
#include "kernels/cuda/chain.cuh"
#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/warp.cuh"

namespace flowtrack::kernels::cuda {
namespace {

constexpr int kStripColumns = kLanes - 2 * kCornerRadius;
constexpr int kStripRows = 24;
constexpr int kWarps = 4;

/// The sum over this lane and the next four.
__device__ int sum_of_five_lanes(int value) {
  const int two = value + __shfl_down_sync(kWholeWarp, value, 1);
  return two + __shfl_down_sync(kWholeWarp, two, 2) + __shfl_down_sync(kWholeWarp, value, 4);
}

/// A warp walks down a strip, a lane to a column. Vertical sums slide in registers and horizontal
/// ones go by shuffles, so each pixel is read by three lanes and nothing is stored but the results.
__global__ void __launch_bounds__(kWarps* kLanes) best_corners(const CornerSearch search) {
  join_chain();
  const Plane& plane = search.plane;
  const int left = kCornerInset + (blockIdx.x * kWarps + threadIdx.x / kLanes) * kStripColumns;
  const int top = kCornerInset + blockIdx.y * kStripRows;
  if (left >= plane.width - kCornerInset) return;
  const int x = left + lane();  // of this lane's scores; its gradients are two columns to the left
  const bool scores = lane() < kStripColumns && x < plane.width - kCornerInset;
  Key* cell = search.best + (top / search.grid.side * search.grid.columns + x / search.grid.side);
  int rows_left_in_cell = search.grid.side - top % search.grid.side;
  Key best = 0;

  constexpr int kLeadIn = kCornerSide + 1;
  int difference[kStripRows + kLeadIn];
  int smoothed[kStripRows + kLeadIn];
  Gradient gradient[kStripRows + kLeadIn];
  int xx = 0;
  int xy = 0;
  int yy = 0;
#pragma unroll
  for (int r = 0; r < kStripRows + kLeadIn; ++r) {
    const std::uint8_t* pixel = plane.at(x - kCornerRadius, top - kLeadIn / 2 + r);
    difference[r] = pixel[1] - pixel[-1];
    smoothed[r] = pixel[-1] + 2 * pixel[0] + pixel[1];
    if (r < 2) continue;
    const Gradient g{difference[r - 2] + 2 * difference[r - 1] + difference[r],
                     smoothed[r] - smoothed[r - 2]};
    const Gradient old = r < 2 + kCornerSide ? Gradient{} : gradient[r - kCornerSide];
    gradient[r] = g;
    xx += g.x * g.x - old.x * old.x;
    xy += g.x * g.y - old.x * old.y;
    yy += g.y * g.y - old.y * old.y;
    if (r < kLeadIn) continue;

    const int y = top + r - kLeadIn;
    const float score =
        corner_score(sum_of_five_lanes(xx), sum_of_five_lanes(xy), sum_of_five_lanes(yy));
    if (scores && y < plane.height - kCornerInset && score >= search.min_score &&
        (search.mask.origin == nullptr || *search.mask.at(x, y) != 0)) {
      best = larger(best, corner_key(score, x, y));
    }
    if (--rows_left_in_cell == 0 || r + 1 == kStripRows + kLeadIn) {
      if (best != 0) atomic_max(*cell, best);
      best = 0;
      cell += search.grid.columns;
      rows_left_in_cell = search.grid.side;
    }
  }
}

}  // namespace

cudaError_t find_corners(const CornerSearch& search, cudaStream_t stream) {
  const dim3 blocks(
      divide_up(larger(search.plane.width - 2 * kCornerInset, 0), kWarps * kStripColumns),
      divide_up(larger(search.plane.height - 2 * kCornerInset, 0), kStripRows));
  return launch<best_corners>(blocks, kWarps * kLanes, stream, search);
}

}  // namespace flowtrack::kernels::cuda
