// Warp-wide primitives, and dot products of packed integers.
#pragma once

#include <cstdint>

namespace flowtrack::kernels::cuda {

inline constexpr unsigned kWholeWarp = ~0U;

__device__ __forceinline__ int lane() { return threadIdx.x % 32; }

__device__ __forceinline__ int warp_total(int share) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kWholeWarp, share);
#else
  for (int gap = 16; gap > 0; gap /= 2) share += __shfl_xor_sync(kWholeWarp, share, gap);
  return share;
#endif
}

__device__ __forceinline__ int warp_maximum(int share) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kWholeWarp, share);
#else
  for (int gap = 16; gap > 0; gap /= 2) share = max(share, __shfl_xor_sync(kWholeWarp, share, gap));
  return share;
#endif
}

/// Four signed taps, the first in the low byte.
__host__ __device__ constexpr unsigned pack_taps(int a, int b, int c, int d) {
  return (a & 255U) | (b & 255U) << 8 | (c & 255U) << 16 | (d & 255U) << 24;
}

/// sum + four pixels times four signed taps. CUDA has no intrinsic for mixed signs.
__device__ __forceinline__ int dot_taps(unsigned pixels, unsigned taps, int sum = 0) {
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(pixels), "r"(taps));
  return sum;
}

/// Four signed 16-bit values.
struct Shorts {
  unsigned low = 0;
  unsigned high = 0;
};

__device__ __forceinline__ Shorts pack_shorts(int a, int b, int c, int d) {
  return {__byte_perm(a, b, 0x5410), __byte_perm(c, d, 0x5410)};
}

/// sum + four pixels times four shorts.
__device__ __forceinline__ int dot_shorts(unsigned pixels, Shorts values, int sum) {
  asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(values.low), "r"(pixels));
  asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(values.high), "r"(pixels));
  return sum;
}

}  // namespace flowtrack::kernels::cuda
