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
  template <bool Photometric>
  using Window = WarpWindow<Tiling, Photometric>;

  static __device__ float fma(float a, float b, float c) { return fmaf(a, b, c); }
  static __device__ float max(float a, float b) { return fmaxf(a, b); }
  static __device__ float floor(float a) { return floorf(a); }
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
  static __device__ int bits(float a) { return __float_as_int(a); }
  static __device__ float from_bits(int a) { return __int_as_float(a); }

  static __device__ float index() { return static_cast<float>(lane()); }
  template <class T>
  static __device__ T load(const T* from) {
    return from[lane()];
  }
  static __device__ float load_pixels(const std::uint8_t* from) { return __ldg(from + lane()); }
  template <class T>
  static __device__ void store(T value, T* to) {
    to[lane()] = value;
  }
  static __device__ float gather(const Plane& plane, int x, int y) {
    return to_float(__ldg(plane.at(x, y)));
  }
  static __device__ std::array<int, 4> gather_rows(const Plane& plane, int x, int y) {
    const PatchReader reader{plane, x, y};
    const auto word = [&](int row) { return static_cast<int>(reader.row<0>(row).x); };
    return {word(0), word(1), word(2), word(3)};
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
