// What the algorithms need in order to compile for both the host and the GPU.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#ifdef __CUDACC__
#define FT_INLINE __host__ __device__ __forceinline__
#else
#define FT_INLINE inline
#endif

#ifdef __CUDA_ARCH__
#define FT_UNROLL _Pragma("unroll")
#define FT_PRAGMA(text) _Pragma(#text)
#define FT_UNROLL_BY(count) FT_PRAGMA(unroll(count))
#define FT_NO_UNROLL _Pragma("unroll 1")
#define FT_VECTOR_LOOP FT_UNROLL
#else
#define FT_UNROLL
#define FT_UNROLL_BY(count)
#define FT_NO_UNROLL
// A short loop over arrays. GCC would unroll it before it thinks of vectorising.
#ifdef __CUDACC__
#define FT_VECTOR_LOOP
#else
#define FT_VECTOR_LOOP _Pragma("GCC unroll 1")
#endif
#endif

namespace flowtrack::kernels {

/// A score above a tie-breaker. Keys are unique, so their maximum is the same in any order.
using Key = unsigned long long;  // the type that CUDA's atomics take

/// Non-negative floats order as their bit patterns do.
FT_INLINE Key make_key(float score, std::uint32_t tie_breaker) {
  return Key{std::bit_cast<std::uint32_t>(score)} << 32 | tie_breaker;
}
FT_INLINE float key_score(Key key) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(key >> 32));
}
FT_INLINE std::uint32_t key_tie_breaker(Key key) { return static_cast<std::uint32_t>(key); }

// Only atomics whose final value is independent of their order are on offer.

template <class T>
FT_INLINE void atomic_max(T& target, T value) {
#ifdef __CUDA_ARCH__
  atomicMax(&target, value);
#else
  const std::atomic_ref<T> shared{target};
  T seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

/// Returns the value before the addition. It may place an item in a list whose order is free, but
/// must not influence any result.
FT_INLINE int atomic_add(int& target, int value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&target, value);
#else
  return std::atomic_ref<int>{target}.fetch_add(value, std::memory_order_relaxed);
#endif
}

// By value, unlike std::min: device code cannot bind a reference to a host constant.
template <class T>
FT_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
FT_INLINE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}
template <class T>
FT_INLINE constexpr T clamp(T value, T low, T high) {
  return smaller(larger(value, low), high);
}
template <class T>
FT_INLINE constexpr T square(T value) {
  return value * value;
}
FT_INLINE constexpr int divide_up(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace flowtrack::kernels
