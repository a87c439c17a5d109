// Gray, blur and three halvings in one launch.
//
// A block owns 128 x 64 pixels of the base and what lies above them. It works in shared memory, on
// tiles with enough halo for all that follows, so the source is read once and no level is read
// back. Pixels go four to a word throughout.

#include <algorithm>

#include "kernels/cuda/chain.cuh"
#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/warp.cuh"

namespace flowtrack::kernels::cuda {
namespace {

constexpr int kThreads = 512;
constexpr int kOwnWords = 32;
constexpr int kOwnRows = 64;
constexpr int kHalvings = 3;

/// The block's own part of a level, with a halo of words and of rows on each side.
template <int Level, int HaloWords, int HaloRows>
struct Tile {
  static constexpr int kWords = (kOwnWords >> Level) + 2 * HaloWords;
  static constexpr int kRows = (kOwnRows >> Level) + 2 * HaloRows;
  unsigned words[kRows][kWords];

  static __device__ int own_word() { return blockIdx.x * (kOwnWords >> Level); }
  static __device__ int own_row() { return blockIdx.y * (kOwnRows >> Level); }
  static __device__ int first_word() { return own_word() - HaloWords; }
  static __device__ int first_row() { return own_row() - HaloRows; }

  __device__ std::uint8_t& pixel(int x, int y) {
    return reinterpret_cast<std::uint8_t*>(words[y - first_row()])[x - 4 * first_word()];
  }

  /// Calls `visit(word, row)`, in tile coordinates, once for each word. A thread keeps to one
  /// column, so whatever depends on that is computed once.
  template <class Visit>
  static __device__ void each_word(Visit visit) {
    constexpr int kRowsAtOnce = kThreads / kWords;
    const int word = threadIdx.x % kWords;
    const int top = threadIdx.x / kWords;
    if (top >= kRowsAtOnce) return;
#pragma unroll
    for (int first = 0; first < kRows; first += kRowsAtOnce) {
      if (first + kRowsAtOnce <= kRows || first + top < kRows) visit(word, first + top);
    }
  }

  static __device__ bool is_inside(const Plane& level) {
    return first_word() >= 0 && first_row() >= 0 && 4 * (first_word() + kWords) <= level.width &&
           first_row() + kRows <= level.height;
  }

  /// Makes what lies outside the picture repeat its edge. Ends with a barrier.
  __device__ void repeat_edges(const Plane& level) {
    __syncthreads();
    if (is_inside(level)) return;
    each_word([&](int word, int row) {
      const int left = 4 * (first_word() + word);
      const int y = first_row() + row;
      const int source_y = clamp(y, 0, level.height - 1);
      if (y == source_y && left >= 0 && left + 4 <= level.width) return;
#pragma unroll
      for (int x = left; x < left + 4; ++x) {
        const int source_x = clamp(x, 0, level.width - 1);
        if (x != source_x || y != source_y) pixel(x, y) = pixel(source_x, source_y);
      }
    });
    __syncthreads();
  }

  /// Writes the block's own part and, at the picture's edge, the border beyond it.
  __device__ void store(const Plane& level) {
    if (blockIdx.x > 0 && blockIdx.y > 0 && blockIdx.x + 1 < gridDim.x &&
        blockIdx.y + 1 < gridDim.y) {
      auto* const out = reinterpret_cast<unsigned*>(level.at(4 * own_word(), own_row()));
      Tile<Level, 0, 0>::each_word([&](int word, int row) {
        out[row * (level.stride / 4) + word] = words[row + HaloRows][word + HaloWords];
      });
      return;
    }
    constexpr int kAcross = kOwnWords >> Level > 8 ? 32 : 16;
    const int left = blockIdx.x == 0 ? -kBorder / 4 : own_word();
    const int top = blockIdx.y == 0 ? -kBorder : own_row();
    const int right = blockIdx.x + 1 == gridDim.x ? divide_up(level.width + kBorder, 4)
                                                  : own_word() + (kOwnWords >> Level);
    const int bottom =
        blockIdx.y + 1 == gridDim.y ? level.height + kBorder : own_row() + (kOwnRows >> Level);
    for (int word = left + threadIdx.x % kAcross; word < right; word += kAcross) {
      const int x = clamp(4 * word, 0, level.width - 1);
      // Beyond the edge, every byte of the word is the edge's.
      const unsigned selector = x == 4 * word ? 0x3210 : 0x1111 * (x % 4);
      for (int y = top + threadIdx.x / kAcross; y < bottom; y += kThreads / kAcross) {
        const unsigned value =
            words[clamp(y, 0, level.height - 1) - first_row()][x / 4 - first_word()];
        reinterpret_cast<unsigned*>(level.at(0, y))[word] = __byte_perm(value, 0, selector);
      }
    }
  }
};

// Halving reads one word and two rows beyond twice its own extent; the blur, beyond its own.
using Tile3 = Tile<3, 0, 0>;
using Tile2 = Tile<2, 1, 2>;
using Tile1 = Tile<1, 3, 6>;
using Tile0 = Tile<0, 7, 14>;
using SharpTile = Tile<0, 8, 16>;

template <class Tile>
__device__ void load(Tile& tile, const Source& source, const Plane& size) {
  const bool aligned =
      source.channels == Channels::gray &&
      (reinterpret_cast<std::uintptr_t>(source.pixels) | source.stride | size.width) % 4 == 0;
  if (aligned) {
    Tile::each_word([&](int word, int row) {
      const int left = 4 * (Tile::first_word() + word);
      const int x = clamp(left, 0, size.width - 4);
      const int y = clamp(Tile::first_row() + row, 0, size.height - 1);
      const unsigned value =
          *reinterpret_cast<const unsigned*>(source.pixels + y * source.stride + x);
      tile.words[row][word] = __byte_perm(value, 0, left < x ? 0x0000 : left > x ? 0x3333 : 0x3210);
    });
  } else {
    for (int i = threadIdx.x; i < 4 * Tile::kWords * Tile::kRows; i += kThreads) {
      const int x = 4 * Tile::first_word() + i % (4 * Tile::kWords);
      const int y = Tile::first_row() + i / (4 * Tile::kWords);
      tile.pixel(x, y) = source.gray(clamp(x, 0, size.width - 1), clamp(y, 0, size.height - 1));
    }
  }
  __syncthreads();
}

/// A thread walks down a run of rows in one column of words, so that it reuses its row sums.
__device__ void blur(const SharpTile& sharp, Tile0& blurred, Filter filter) {
  constexpr int kRun = divide_up(Tile0::kRows, kThreads / Tile0::kWords);
  const int word = threadIdx.x % Tile0::kWords;
  const int top = threadIdx.x / Tile0::kWords * kRun;
  const unsigned four_taps = pack_taps(filter.outer, filter.inner, filter.centre, filter.inner);
  int across[kRun + 4][4];
#pragma unroll
  for (int r = 0; r < kRun + 4; ++r) {
    const unsigned* in = &sharp.words[smaller(top + r, SharpTile::kRows - 1)][word];
    const unsigned from[5] = {__funnelshift_r(in[0], in[1], 16), __funnelshift_r(in[0], in[1], 24),
                              in[1], __funnelshift_r(in[1], in[2], 8),
                              __funnelshift_r(in[1], in[2], 16)};
#pragma unroll
    for (int c = 0; c < 4; ++c) {
      across[r][c] =
          dot_taps(from[c], four_taps, dot_taps(from[c + 1], pack_taps(0, 0, 0, filter.outer)));
    }
    if (r < 4 || top + r - 4 >= Tile0::kRows) continue;
    unsigned out = 0;
#pragma unroll
    for (int c = 0; c < 4; ++c) {
      out |= Filter::round(filter.outer * (across[r - 4][c] + across[r][c]) +
                           filter.inner * (across[r - 3][c] + across[r - 1][c]) +
                           filter.centre * across[r - 2][c])
             << 8 * c;
    }
    blurred.words[top + r - 4][word] = out;
  }
}

/// The binomial filter's 25 weights are small enough to be byte taps, so each output is a chain
/// of ten dot products.
template <class Fine, class Coarse>
__device__ void halve(const Fine& fine, Coarse& coarse, const Plane& level) {
  Coarse::each_word([&](int word, int row) {
    int sums[4] = {128, 128, 128, 128};
#pragma unroll
    for (int r = 0; r < 5; ++r) {
      const unsigned w = r == 2 ? 6 : r % 2 == 1 ? 4 : 1;
      const unsigned* in = &fine.words[2 * row + r][2 * word];
#pragma unroll
      for (int pair = 0; pair < 2; ++pair) {
        int& even = sums[2 * pair];
        int& odd = sums[2 * pair + 1];
        even = dot_taps(in[pair], w * 0x04010000, even);
        even = dot_taps(in[pair + 1], w * 0x00010406, even);
        odd = dot_taps(in[pair + 1], w * 0x04060401, odd);
        odd = dot_taps(in[pair + 2], w, odd);
      }
    }
    coarse.words[row][word] =
        sums[0] >> 8 | sums[1] >> 8 << 8 | sums[2] >> 8 << 16 | sums[3] >> 8 << 24;
  });
  coarse.repeat_edges(level);
  coarse.store(level);
}

struct Levels {
  Plane plane[kHalvings + 1];
  int count;
  bool store_base;
};

template <bool Blurs>
__global__ void __launch_bounds__(kThreads, 2)
    build_levels(const Source source, const Filter filter, const __grid_constant__ Levels levels) {
  __shared__ Tile0 tile0;
  __shared__ Tile1 tile1;
  __shared__ Tile2 tile2;
  __shared__ Tile3 tile3;
  join_chain();
  if constexpr (Blurs) {
    __shared__ SharpTile sharp;
    load(sharp, source, levels.plane[0]);
    blur(sharp, tile0, filter);
    tile0.repeat_edges(levels.plane[0]);
  } else {
    load(tile0, source, levels.plane[0]);
  }
  if (levels.store_base) tile0.store(levels.plane[0]);
  if (levels.count > 1) halve(tile0, tile1, levels.plane[1]);
  if (levels.count > 2) halve(tile1, tile2, levels.plane[2]);
  if (levels.count > 3) halve(tile2, tile3, levels.plane[3]);
}

}  // namespace

cudaError_t build_pyramid(const Source& source, Filter blur, const Pyramid& pyramid,
                          cudaStream_t stream) {
  cudaError_t status = cudaSuccess;
  for (int base = 0; status == cudaSuccess && (base == 0 || base + 1 < pyramid.levels);
       base += kHalvings) {
    Levels levels{{}, smaller(pyramid.levels - base, kHalvings + 1), base == 0};
    std::copy_n(&pyramid.level[base], levels.count, levels.plane);
    const Plane& plane = pyramid.level[base];
    const dim3 blocks(divide_up(plane.width, 4 * kOwnWords), divide_up(plane.height, kOwnRows));
    const Source from = base == 0 ? source : Source{plane.origin, plane.stride};
    status = base == 0 && !blur.is_identity()
                 ? launch<build_levels<true>>(blocks, kThreads, stream, from, blur, levels)
                 : launch<build_levels<false>>(blocks, kThreads, stream, from, blur, levels);
  }
  return status;
}

}  // namespace flowtrack::kernels::cuda
