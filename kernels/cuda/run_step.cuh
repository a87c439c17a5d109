// Launching a step with a thread, a warp or a block for each item, or as a prefix sum.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <utility>

#include "kernels/cuda/chain.cuh"
#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/warp_lanes.cuh"

namespace flowtrack::kernels::cuda {

inline constexpr int kThreads = 128;
inline constexpr int kTileRows = 8;
inline constexpr int kScanThreads = 256;
/// Points take very different times, and a block holds its registers until its last warp is done.
template <class Step>
inline constexpr int kWarpsPerBlock = 2;

/// How many blocks of warps share a multiprocessor, and so how many registers a thread may have.
template <class Step, class Tiling>
inline constexpr int kResidentBlocks = 8;

template <class Step>
__global__ void __launch_bounds__(kThreads) each_thread(const FT_GRID_CONSTANT Step step) {
  join_chain();
  const int item = blockIdx.x * kThreads + threadIdx.x;
  if (item < step.count()) step(item);
}

template <class Step>
__global__ void __launch_bounds__(kLanes* kTileRows) each_pixel(const FT_GRID_CONSTANT Step step) {
  join_chain();
  const int x = blockIdx.x * kLanes + threadIdx.x;
  const int y = blockIdx.y * kTileRows + threadIdx.y;
  if (x < step.columns() && y < step.count()) step(x, y);
}

template <class Step, class Tiling>
__global__ void __launch_bounds__(kWarpsPerBlock<Step>* kLanes, kResidentBlocks<Step, Tiling>)
    each_warp(const FT_GRID_CONSTANT Step step) {
  join_chain();
  // The shuffle tells the compiler that the item, and all that follows from it, is warp-uniform.
  const int item =
      __shfl_sync(kWholeWarp, blockIdx.x * kWarpsPerBlock<Step> + threadIdx.x / kLanes, 0);
  if (item >= step.count()) return;
  step.template run<WarpLanes<Tiling>>(item);
}

/// A warp for a row, in shared memory.
struct BlockTile {
  using Lanes = WarpLanes<NarrowTiling>;
  static constexpr int kWarps = 32;

  [[nodiscard]] __host__ __device__ TileShape shape() const { return {2 * kLanes, rows}; }
  [[nodiscard]] __device__ static float* memory() {
    extern __shared__ float tile_memory[];
    return tile_memory;
  }

  template <class Body>
  __device__ static void each(int top, int bottom, Body body) {
    for (int row = top + threadIdx.y; row < bottom; row += kWarps) body(threadIdx.x, row);
    __syncthreads();
  }

  template <class Body>
  __device__ static void each_on_lanes(int top, int bottom, Body body) {
    each(top, bottom, [&](int /*lane*/, int row) { body(0, row); });
  }

  int rows;
};

template <class Step>
__global__ void __launch_bounds__(kLanes* BlockTile::kWarps)
    each_tile(const FT_GRID_CONSTANT Step step, BlockTile tile) {
  join_chain();
  step.run_tile(blockIdx.x, tile);
}

/// Tall tiles waste the least on their halos, but short ones keep the GPU busy with a small
/// picture.
template <class Step>
cudaError_t launch_tiles(const Step& step, cudaStream_t stream) {
  int gpu = 0;
  int most_bytes = 0;
  int multiprocessors = 0;
  cudaGetDevice(&gpu);
  cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu);
  const auto bytes = [&](int rows) {
    return step.floats(BlockTile{rows}.shape()) * int{sizeof(float)};
  };
  // A multiprocessor takes one tile at a time.
  const auto time = [&](int rows) {
    return divide_up(step.count(BlockTile{rows}.shape()), multiprocessors) * rows;
  };
  BlockTile tile{2 * Step::kHalo + 1};
  for (int rows = tile.rows; bytes(rows) <= most_bytes; ++rows) {
    if (time(rows) < time(tile.rows)) tile.rows = rows;
  }
  thread_local int allowed_on = -1;
  if (std::exchange(allowed_on, gpu) != gpu)
    cudaFuncSetAttribute(each_tile<Step>, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes);
  return launch_sharing<each_tile<Step>>(step.count(tile.shape()), dim3(kLanes, BlockTile::kWarps),
                                         bytes(tile.rows), stream, step, tile);
}

using BlockReduce = cub::BlockReduce<Counts, kScanThreads>;
using BlockScan = cub::BlockScan<Counts, kScanThreads, cub::BLOCK_SCAN_WARP_SCANS>;

template <class Step>
__global__ void __launch_bounds__(kScanThreads)
    measure_blocks(const FT_GRID_CONSTANT Step step, Counts* block_totals) {
  __shared__ BlockReduce::TempStorage storage;
  join_chain();
  const int item = blockIdx.x * kScanThreads + threadIdx.x;
  const Counts own = item < step.count() ? step.measure(item) : Counts{};
  const Counts total = BlockReduce{storage}.Reduce(own, AddCounts{});
  if (threadIdx.x == 0) block_totals[blockIdx.x] = total;
}

/// Each block adds up the few block totals for itself, which saves a third launch. A device-wide
/// scan would not do: `place` needs the grand total too.
template <class Step>
__global__ void __launch_bounds__(kScanThreads)
    place_items(const FT_GRID_CONSTANT Step step, const Counts* block_totals) {
  __shared__ BlockScan::TempStorage storage[3];
  join_chain();
  const AddCounts add;
  const int item = blockIdx.x * kScanThreads + threadIdx.x;
  const Counts own = item < step.count() ? step.measure(item) : Counts{};
  Counts earlier_share{};
  Counts share{};
  for (int block = threadIdx.x; block < gridDim.x; block += kScanThreads) {
    share = add(share, block_totals[block]);
    if (block < blockIdx.x) earlier_share = share;
  }
  Counts before;
  Counts earlier;
  Counts total;
  BlockScan{storage[0]}.InclusiveScan(share, share, add, total);
  BlockScan{storage[1]}.InclusiveScan(earlier_share, earlier_share, add, earlier);
  BlockScan{storage[2]}.ExclusiveScan(own, before, earlier, add);
  if (item < step.count()) step.place(item, own, before, total);
}

template <class Tiling = NarrowTiling, class Step>
cudaError_t run_step(const Step& step, Counts* scratch, cudaStream_t stream) {
  if constexpr (ThreadStep<Step>) {
    return launch<each_thread<Step>>(divide_up(step.count(), kThreads), kThreads, stream, step);
  } else if constexpr (PixelStep<Step>) {
    const dim3 tiles(divide_up(step.columns(), kLanes), divide_up(step.count(), kTileRows));
    return launch<each_pixel<Step>>(tiles, dim3(kLanes, kTileRows), stream, step);
  } else if constexpr (TileStep<Step>) {
    return launch_tiles(step, stream);
  } else if constexpr (WarpStep<Step>) {
    return launch<each_warp<Step, Tiling>>(divide_up(step.count(), kWarpsPerBlock<Step>),
                                           kWarpsPerBlock<Step> * kLanes, stream, step);
  } else {
    const int blocks = divide_up(step.count(), kScanThreads);
    if (blocks > kScanScratch) return cudaErrorInvalidValue;
    const cudaError_t status =
        launch<measure_blocks<Step>>(blocks, kScanThreads, stream, step, scratch);
    if (status != cudaSuccess) return status;
    return launch<place_items<Step>>(blocks, kScanThreads, stream, step, scratch);
  }
}

}  // namespace flowtrack::kernels::cuda
