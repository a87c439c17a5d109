// The lanes of lanes.hpp as the threads of a warp.
#pragma once

#include "kernels/common/lanes.hpp"
#include "kernels/cuda/warp_window.cuh"

namespace flowtrack::kernels::cuda {

/// `Tiling` says how Lucas-Kanade's window is shared out.
template <class Tiling>
struct WarpLanes {
  using Float = float;
  using Int = int;
  using Mask = bool;
  using Window = WarpWindow<Tiling>;

  static __device__ float fma(float a, float b, float c) { return fmaf(a, b, c); }
  static __device__ float min(float a, float b) { return fminf(a, b); }
  static __device__ float max(float a, float b) { return fmaxf(a, b); }
  static __device__ float floor(float a) { return floorf(a); }
  static __device__ float sqrt(float a) { return sqrtf(a); }
  template <class T>
  static __device__ T select(bool mask, T yes, T no) {
    return mask ? yes : no;
  }
  static __device__ int to_int(float a) { return static_cast<int>(a); }
  static __device__ float to_float(int a) { return static_cast<float>(a); }

  static __device__ float byte(int word, int index) {
    float value;  // one instruction that picks the byte itself, where C++ compiles to three
    asm("cvt.rn.f32.u8 %0, %1;" : "=f"(value) : "r"(static_cast<unsigned>(word) >> 8 * index));
    return value;
  }
  static __device__ int dot(int a, int b, int sum) {
    return static_cast<int>(
        __dp4a(static_cast<unsigned>(a), static_cast<unsigned>(b), static_cast<unsigned>(sum)));
  }
  static __device__ int bits(float a) { return __float_as_int(a); }
  static __device__ float from_bits(int a) { return __int_as_float(a); }

  static __device__ float index() { return static_cast<float>(lane()); }
  template <class T>
  static __device__ T load(const T* from) {
    return from[lane()];
  }
  static __device__ float load_pixels(const std::uint8_t* from, int stride) {
    return __ldg(from + (lane() / 16 * stride + lane() % 16));
  }
  template <class T>
  static __device__ void store(T value, T* to) {
    to[lane()] = value;
  }
  static __device__ float gather(const Plane& plane, int x, int y) {
    return to_float(__ldg(plane.at(x, y)));
  }
  static __device__ float gather(const float* values, int index) { return values[index]; }
  template <int Rows, int Words = 1>
  static __device__ std::array<int, Rows * Words> gather_rows(const Plane& plane, int x, int y) {
    static_assert(Words <= 2);
    const PatchReader reader{plane, x, y};
    std::array<int, Rows * Words> words;
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const uint2 row = reader.row<4 * (Words - 1)>(r);
      words[r * Words] = static_cast<int>(row.x);
      if constexpr (Words == 2) words[r * Words + 1] = static_cast<int>(row.y);
    }
    return words;
  }

  static __device__ bool any(bool mask) { return __any_sync(kWholeWarp, mask); }
  static __device__ int argmax(float value) {
    return __ffs(__ballot_sync(kWholeWarp, bits(value) == warp_maximum(bits(value)))) - 1;
  }
  static __device__ float read(float value, int from) {
    return __shfl_sync(kWholeWarp, value, from);
  }

  template <std::size_t N>
  static __device__ std::array<float, N> sum(const std::array<float, N>& values) {
    const auto scattered = scatter_sums<kLanes / 2>(values);
    std::array<float, N> sums;
#pragma unroll
    for (int k = 0; k < N; ++k) {
      sums[k] = __shfl_sync(kWholeWarp, scattered[k / kLanes], __brev(k % kLanes) >> 27);
    }
    return sums;
  }

  static constexpr int kStride = kLanes;
  static __device__ int first() { return lane(); }
  static __device__ int total(int share) { return warp_total(share); }
  static __device__ Key maximum(Key share) {
#pragma unroll
    for (int gap = kLanes / 2; gap > 0; gap /= 2) {
      share = larger(share, __shfl_xor_sync(kWholeWarp, share, gap));
    }
    return share;
  }
  template <class F>
  static __device__ void once(F f) {
    __syncwarp();
    if (lane() == 0) f();
    __syncwarp();
  }

 private:
  /// The butterfly of additions, with one shuffle for each pair of sums: the lanes on one side of
  /// the gap go on with the first, those on the other with the second. Sum k ends up in element
  /// k / 32 of the lane whose number is k's low five bits reversed.
  template <int Gap, std::size_t N>
  static __device__ auto scatter_sums(const std::array<float, N>& values) {
    if constexpr (Gap == 0) {
      return values;
    } else {
      const bool upper = (lane() & Gap) != 0;
      std::array<float, (N + 1) / 2> halved;
#pragma unroll
      for (int k = 0; k < halved.size(); ++k) {
        const float even = values[2 * k];
        const float odd = values[2 * k + 1 < N ? 2 * k + 1 : 2 * k];
        halved[k] = (upper ? odd : even) + __shfl_xor_sync(kWholeWarp, upper ? even : odd, Gap);
      }
      return scatter_sums<Gap / 2>(halved);
    }
  }
};

}  // namespace flowtrack::kernels::cuda
