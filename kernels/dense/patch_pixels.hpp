// Integer arithmetic on 8x8 pixels, four to a word. A GPU has instructions for that, and a CPU's
// compiler makes vectors of the loops.
#pragma once

#include <cstring>

#include "kernels/image/pyramid.hpp"

namespace flowtrack::kernels {

inline constexpr int kPatchWords = 16;
inline constexpr std::uint32_t kOnes = 0x01010101;

/// Rows of eight pixels.
template <int Rows>
struct PixelRows {
  FT_INLINE PixelRows() {}  // NOLINT: zeroing would cost as much as filling

  FT_INLINE PixelRows(const std::uint8_t* corner, int stride) {
#ifdef __CUDA_ARCH__
    const auto address = reinterpret_cast<std::uintptr_t>(corner);
    const unsigned shift = 8 * (address & 3);
    FT_UNROLL
    for (int y = 0; y < Rows; ++y) {
      const auto* row = reinterpret_cast<const std::uint32_t*>(address & ~3ULL) + y * (stride >> 2);
      words[2 * y] = __funnelshift_r(__ldg(row), __ldg(row + 1), shift);
      words[2 * y + 1] = __funnelshift_r(__ldg(row + 1), __ldg(row + 2), shift);
    }
#else
    for (int y = 0; y < Rows; ++y) std::memcpy(&words[2 * y], corner + y * stride, 8);
#endif
  }

  /// The block that starts in this row.
  [[nodiscard]] FT_INLINE const std::uint32_t* from_row(int y) const { return &words[2 * y]; }

  std::array<std::uint32_t, std::size_t{2} * Rows> words;
};

struct PatchPixels : PixelRows<8> {
  using PixelRows::PixelRows;

  /// Word i is `word(i)`.
  template <class Word>
  FT_INLINE static PatchPixels of(Word word) {
    PatchPixels block;
    FT_VECTOR_LOOP
    for (int i = 0; i < kPatchWords; ++i) block.words[i] = word(i);
    return block;
  }

  /// The sum of the products of its pixels and another block's.
  [[nodiscard]] FT_INLINE int dot(const std::uint32_t* other) const {
    unsigned sum = 0;
#ifdef __CUDA_ARCH__
    FT_UNROLL
    for (int i = 0; i < kPatchWords; ++i) sum = __dp4a(words[i], other[i], sum);
#else
    const auto* ours = reinterpret_cast<const std::uint8_t*>(words.data());
    const auto* theirs = reinterpret_cast<const std::uint8_t*>(other);
    FT_VECTOR_LOOP
    for (int i = 0; i < 4 * kPatchWords; ++i) sum += ours[i] * theirs[i];
#endif
    return static_cast<int>(sum);
  }
  [[nodiscard]] FT_INLINE int dot(const PatchPixels& other) const {
    return dot(other.words.data());
  }
};

FT_INLINE int sum_of(const std::uint32_t* block) {
  unsigned sum = 0;
#ifdef __CUDA_ARCH__
  FT_UNROLL
  for (int i = 0; i < kPatchWords; ++i) sum = __dp4a(block[i], kOnes, sum);
#else
  FT_VECTOR_LOOP
  for (int i = 0; i < 4 * kPatchWords; ++i) sum += reinterpret_cast<const std::uint8_t*>(block)[i];
#endif
  return static_cast<int>(sum);
}

/// The four blocks around a place between pixels.
struct CornerPatches {
  FT_INLINE CornerPatches(const std::uint8_t* top_left, int stride)
      : left{top_left, stride}, right{top_left + 1, stride} {}

  /// In reading order.
  FT_INLINE const std::uint32_t* operator[](int corner) const {
    return (corner % 2 == 0 ? left : right).from_row(corner / 2);
  }

  /// Bilinear, to a sixteenth of a pixel. Every other pixel has 16 bits of a word to itself.
  [[nodiscard]] FT_INLINE PatchPixels blend(Vec2 share) const {
    constexpr std::uint32_t kEven = 0x00FF00FF;
    const auto u = static_cast<std::uint32_t>(16 * share.x + 0.5F);
    const auto v = static_cast<std::uint32_t>(16 * share.y + 0.5F);
    const auto half = [&](int i, int shift) {
      const auto pixels = [&](int corner) { return (*this)[corner][i] >> shift & kEven; };
      return (16 - u) * (16 - v) * pixels(0) + u * (16 - v) * pixels(1) + (16 - u) * v * pixels(2) +
             u * v * pixels(3) + 0x00800080;
    };
    return PatchPixels::of(
        [&](int i) { return (half(i, 0) >> 8 & kEven) | (half(i, 8) & ~kEven); });
  }

  PixelRows<9> left;
  PixelRows<9> right;
};

/// 128 + (after - before) / 2 for each pixel, as the mean of `after` and the negative of `before`.
FT_INLINE PatchPixels slopes_between(const PatchPixels& before, const PatchPixels& after) {
  return PatchPixels::of([&](int i) {
    const std::uint32_t a = after.words[i];
    const std::uint32_t b = ~before.words[i];
    return (a | b) - ((a ^ b) >> 1 & 127 * kOnes);
  });
}

}  // namespace flowtrack::kernels
