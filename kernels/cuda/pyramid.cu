// Gray, blur and three halvings in one launch.
//
// A block owns 128 x 64 pixels of the base and what lies above them. It works in shared memory, on
// tiles with enough halo for all that follows, so the source is read once and no level is read
// back. Pixels go four to a word throughout, and to memory straight from the thread that made them.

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

/// A word of a row that goes on for ever by repeating its edge pixels.
struct ClampedWord {
  __device__ ClampedWord(int word, int width) : index{word} {
    if (word >= 0 && 4 * word + 4 <= width) return;
    const unsigned inside = (1U << 4 * clamp(width - 4 * word, 0, 4)) - 1;
    index = clamp(word, 0, (width - 1) >> 2);
    selector = word < 0 ? 0 : (selector & inside) | (0x1111 * ((width - 1) & 3) & ~inside);
  }

  /// Makes it from the picture's word at `index`.
  __device__ unsigned from(unsigned nearest) const { return __byte_perm(nearest, 0, selector); }

  int index;
  unsigned selector = 0x3210;
};

__device__ unsigned& word_of(const Plane& level, int word, int y) {
  return *reinterpret_cast<unsigned*>(level.at(4 * word, y));
}

/// The block's own part of a level, with a halo of words and of rows on each side. What lies
/// outside the picture repeats its edge.
template <int Level, int HaloWords, int HaloRows>
struct Tile {
  static constexpr int kWords = (kOwnWords >> Level) + 2 * HaloWords;
  static constexpr int kRows = (kOwnRows >> Level) + 2 * HaloRows;
  /// A thread keeps to one column, so whatever depends on that is computed once.
  static constexpr int kRowsAtOnce = kThreads / kWords;
  alignas(8) unsigned words[kRows][kWords];

  static __device__ int first_word() { return blockIdx.x * (kOwnWords >> Level) - HaloWords; }
  static __device__ int first_row() { return blockIdx.y * (kOwnRows >> Level) - HaloRows; }
  static __device__ int thread_column() { return threadIdx.x % kWords; }
  static __device__ int thread_row() { return threadIdx.x / kWords; }

  /// In the level's coordinates.
  __device__ const unsigned* at(int word, int y) const {
    return &words[y - first_row()][word - first_word()];
  }

  /// Sets a row of this thread's column, and writes it to `level` if it is the block's own. Own
  /// rows may overshoot the picture, as they stay within its margin; own words may not.
  __device__ void put(int row, unsigned value, const Plane& level) {
    static_assert(kOwnRows <= kMargin);
    words[row][thread_column()] = value;
    const int word = first_word() + thread_column();
    if (thread_column() >= HaloWords && thread_column() < kWords - HaloWords &&
        4 * word < level.width && row >= HaloRows && row < kRows - HaloRows) {
      word_of(level, word, first_row() + row) = value;
    }
  }

  /// Calls `visit(row)` for this thread's share of its column.
  template <class Visit>
  static __device__ void each_row(Visit visit) {
#pragma unroll
    for (int first = 0; first < kRows; first += kRowsAtOnce) {
      if (first + kRowsAtOnce <= kRows || first + thread_row() < kRows) visit(first + thread_row());
    }
  }
  static __device__ bool has_rows() { return thread_row() < smaller(kRowsAtOnce, kRows); }

  /// For a block at the picture's edge: writes the border beyond it.
  __device__ void store_border(const Plane& level) const {
    const int past_words = (level.width + 3) >> 2;
    const Rect own{first_word() + HaloWords, first_row() + HaloRows,
                   smaller(first_word() + kWords - HaloWords, past_words),
                   smaller(first_row() + kRows - HaloRows, level.height)};
    const int top = own.top == 0 ? -kBorder : own.top;
    const int bottom = own.bottom == level.height ? own.bottom + kBorder : own.bottom;
    constexpr int kAcross = kOwnWords >> Level;
    if (top < 0) store<kAcross>({own.left, top, own.right, 0}, level);
    if (bottom > own.bottom) store<kAcross>({own.left, own.bottom, own.right, bottom}, level);
    if (own.left == 0) store<kBorder / 4>({-kBorder / 4, top, 0, bottom}, level);
    if (own.right == past_words)
      store<kBorder / 4>({own.right, top, own.right + kBorder / 4, bottom}, level);
  }

 private:
  template <int Across>
  __device__ void store(Rect strip, const Plane& level) const {
    const int word = strip.left + threadIdx.x % Across;
    const int top = strip.top + threadIdx.x / Across;
    if (word >= strip.right || top >= smaller(strip.bottom, strip.top + kThreads / Across)) return;
    const ClampedWord column{word, level.width};
#pragma unroll 1
    for (int y = top; y < strip.bottom; y += kThreads / Across) {
      word_of(level, word, y) = column.from(*at(column.index, clamp(y, 0, level.height - 1)));
    }
  }
};

// Halving reads one word and two rows beyond twice its own extent; the blur, beyond its own.
using Tile3 = Tile<3, 0, 0>;
using Tile2 = Tile<2, 1, 2>;
using Tile1 = Tile<1, 3, 6>;
using Tile0 = Tile<0, 7, 14>;
using SharpTile = Tile<0, 8, 16>;

/// Calls `put(row, word)` with this thread's share of a `Tile` of the source.
template <class Tile, class Put>
__device__ void load(const Source& source, const Plane& size, Put put) {
  if (!Tile::has_rows()) return;
  const int word = Tile::first_word() + Tile::thread_column();
  const auto y_of = [&](int row) { return clamp(Tile::first_row() + row, 0, size.height - 1); };
  if (source.packing == Packing::gray &&
      (reinterpret_cast<std::uintptr_t>(source.pixels) | source.stride | size.width) % 4 == 0) {
    const ClampedWord column{word, size.width};
    const std::uint8_t* top = source.pixels + 4 * column.index;
    // All the loads come first, so that they wait side by side.
    std::array<unsigned, divide_up(Tile::kRows, Tile::kRowsAtOnce)> loaded;
    int count = 0;
    Tile::each_row([&](int row) {
      loaded[count++] = *reinterpret_cast<const unsigned*>(top + y_of(row) * source.stride);
    });
    count = 0;
    Tile::each_row([&](int row) { put(row, column.from(loaded[count++])); });
    return;
  }
  for (int row = Tile::thread_row(); row < Tile::kRows; row += Tile::kRowsAtOnce) {
    unsigned value = 0;
#pragma unroll
    for (int c = 0; c < 4; ++c) {
      value |= source.gray(clamp(4 * word + c, 0, size.width - 1), y_of(row)) << 8 * c;
    }
    put(row, value);
  }
}

/// The bytes at place `Byte` of four sums, as one word.
template <int Byte>
__device__ unsigned pack_bytes(const int (&sums)[4]) {
  constexpr unsigned kPair = 0x40 + 0x11 * Byte;
  return __byte_perm(__byte_perm(sums[0], sums[1], kPair), __byte_perm(sums[2], sums[3], kPair),
                     0x5410);
}

/// A thread walks down a run of rows in one column of words, so that it reuses its row sums.
__device__ void blur(const SharpTile& sharp, Filter filter, Tile0& blurred, const Plane& level) {
  constexpr int kRun = divide_up(Tile0::kRows, Tile0::kRowsAtOnce);
  const ClampedWord column{Tile0::first_word() + Tile0::thread_column(), level.width};
  const int word = column.index - Tile0::first_word();
  const int top = Tile0::thread_row() * kRun;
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
    int sums[4];
#pragma unroll
    for (int c = 0; c < 4; ++c) {
      sums[c] = Filter::round(filter.outer * (across[r - 4][c] + across[r][c]) +
                              filter.inner * (across[r - 3][c] + across[r - 1][c]) +
                              filter.centre * across[r - 2][c]);
    }
    blurred.put(top + r - 4, column.from(pack_bytes<0>(sums)), level);
  }
}

/// Blurring a repeated edge does not give the blurred edge repeated, so the two rows that halving
/// reads above and below the picture are set afresh.
__device__ void repeat_edge_rows(Tile0& tile, const Plane& level) {
  const int turn = Tile0::thread_row();
  const int y = turn < 2 ? turn - 2 : level.height + turn - 2;
  const int row = y - Tile0::first_row();
  if (turn >= 4 || row < 0 || row >= Tile0::kRows) return;
  tile.words[row][Tile0::thread_column()] =
      *tile.at(Tile0::first_word() + Tile0::thread_column(), clamp(y, 0, level.height - 1));
}

/// The binomial filter's 25 weights are small enough to be byte taps, so each output is a chain
/// of ten dot products.
template <class Fine, class Coarse>
__device__ void halve(const Fine& fine, Coarse& coarse, const Plane& level) {
  __syncthreads();
  if (!Coarse::has_rows()) return;
  const ClampedWord column{Coarse::first_word() + Coarse::thread_column(), level.width};
  Coarse::each_row([&](int row) {
    const int y = clamp(Coarse::first_row() + row, 0, level.height - 1);
    const auto* pairs = reinterpret_cast<const uint2*>(fine.at(2 * column.index - 1, 2 * y - 2));
    int sums[4] = {128, 128, 128, 128};
#pragma unroll
    for (int r = 0; r < 5; ++r, pairs += Fine::kWords / 2) {
      const unsigned w = r == 2 ? 6 : r % 2 == 1 ? 4 : 1;
      const uint2 left = pairs[0];
      const uint2 right = pairs[1];
      const unsigned in[4] = {left.x, left.y, right.x, right.y};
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
    coarse.put(row, column.from(pack_bytes<1>(sums)), level);
  });
}

struct Levels {
  Plane plane[kHalvings + 1];
  int count;
};

/// How the first of the levels comes from the source. A later launch starts from one that is there.
enum class Base : std::uint8_t { blurred, copied, in_place };

template <Base kBase>
__global__ void __launch_bounds__(kThreads, 2)
    build_levels(const Source source, const Filter filter, const FT_GRID_CONSTANT Levels levels) {
  __shared__ Tile0 tile0;
  __shared__ Tile1 tile1;
  __shared__ Tile2 tile2;
  __shared__ Tile3 tile3;
  join_chain();
  const Plane& base = levels.plane[0];
  if constexpr (kBase == Base::blurred) {
    __shared__ SharpTile sharp;
    load<SharpTile>(source, base, [&](int row, unsigned value) {
      sharp.words[row][SharpTile::thread_column()] = value;
    });
    __syncthreads();
    blur(sharp, filter, tile0, base);
    __syncthreads();
    repeat_edge_rows(tile0, base);
  } else {
    load<Tile0>(source, base, [&](int row, unsigned value) {
      if constexpr (kBase == Base::copied) {
        tile0.put(row, value, base);
      } else {
        tile0.words[row][Tile0::thread_column()] = value;
      }
    });
  }
  if (levels.count > 1) halve(tile0, tile1, levels.plane[1]);
  if (levels.count > 2) halve(tile1, tile2, levels.plane[2]);
  if (levels.count > 3) halve(tile2, tile3, levels.plane[3]);

  if (blockIdx.x > 0 && blockIdx.y > 0 && blockIdx.x + 1 < gridDim.x && blockIdx.y + 1 < gridDim.y)
    return;
  __syncthreads();
  if (kBase != Base::in_place) tile0.store_border(base);
  if (levels.count > 1) tile1.store_border(levels.plane[1]);
  if (levels.count > 2) tile2.store_border(levels.plane[2]);
  if (levels.count > 3) tile3.store_border(levels.plane[3]);
}

template <Base kBase>
cudaError_t build_from(int base, const Source& source, Filter blur, const Pyramid& pyramid,
                       cudaStream_t stream) {
  Levels levels{{}, smaller(pyramid.levels - base, kHalvings + 1)};
  std::copy_n(&pyramid.level[base], levels.count, levels.plane);
  const Plane& plane = pyramid.level[base];
  const dim3 blocks(divide_up(plane.width, 4 * kOwnWords), divide_up(plane.height, kOwnRows));
  return launch<build_levels<kBase>>(blocks, kThreads, stream, source, blur, levels);
}

}  // namespace

cudaError_t build_pyramid(const Source& source, Filter blur, const Pyramid& pyramid,
                          cudaStream_t stream) {
  cudaError_t status = blur.is_identity()
                           ? build_from<Base::copied>(0, source, blur, pyramid, stream)
                           : build_from<Base::blurred>(0, source, blur, pyramid, stream);
  for (int base = kHalvings; status == cudaSuccess && base + 1 < pyramid.levels;
       base += kHalvings) {
    const Plane& plane = pyramid.level[base];
    status = build_from<Base::in_place>(base, {plane.origin, plane.stride}, {}, pyramid, stream);
  }
  return status;
}

}  // namespace flowtrack::kernels::cuda
