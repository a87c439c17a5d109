// The guide: a coarse field of motion from block matching, which needs no tracks.
//
// It gives each point its first guesses, and carries the hidden ones.
#pragma once

#include "kernels/image/view.hpp"
#include "kernels/points/thresholds.hpp"

namespace flowtrack::kernels {

inline constexpr int kBlockSide = 8;
inline constexpr int kBlockPitch = 4;
inline constexpr float kBlockCentre = 0.5F * (kBlockSide - 1);

/// The blocks of one pyramid level, row by row. Each array has room for whole warps.
struct BlockField {
  float* dx = nullptr;  ///< in pixels of the full size
  float* dy = nullptr;
  int columns = 0;
  int rows = 0;
  int level = 0;

  [[nodiscard]] FT_INLINE int size() const { return columns * rows; }
  /// From one block to the next, in pixels of the full size.
  [[nodiscard]] FT_INLINE float pitch() const { return static_cast<float>(kBlockPitch << level); }

  /// The column and row of the nearest block, which may lie beyond the field.
  template <class L>
  [[nodiscard]] FT_INLINE Vectors<L> cell_of(const Vectors<L>& p) const {
    const float scale = level_scale(level) / kBlockPitch;
    constexpr float kOffset = 0.5F - kBlockCentre / kBlockPitch;
    return {L::floor(L::fma(p.x, scale, kOffset)), L::floor(L::fma(p.y, scale, kOffset))};
  }

  template <class L>
  [[nodiscard]] FT_INLINE Vectors<L> clamped(const Vectors<L>& cell) const {
    return {clamp_lanes<L>(cell.x, 0, static_cast<float>(columns - 1)),
            clamp_lanes<L>(cell.y, 0, static_cast<float>(rows - 1))};
  }

  template <class L>
  [[nodiscard]] FT_INLINE Vectors<L> centre_of(const Vectors<L>& cell) const {
    const float first = kBlockCentre / kBlockPitch * pitch();
    return {L::fma(cell.x, pitch(), first), L::fma(cell.y, pitch(), first)};
  }

  template <class L>
  [[nodiscard]] FT_INLINE Vectors<L> motion_of(const Vectors<L>& cell) const {
    const Vectors<L> inside = clamped(cell);
    const auto index = L::to_int(L::fma(inside.y, static_cast<float>(columns), inside.x));
    return {L::gather(dx, index), L::gather(dy, index)};
  }

  template <class L>
  [[nodiscard]] FT_INLINE Vectors<L> motion_at(const Vectors<L>& p) const {
    return motion_of(cell_of(p));
  }

  /// The same for one thread.
  [[nodiscard]] FT_INLINE Vec2 motion_near(Vec2 p) const {
    const auto along = [&](float place, int cells) {
      const float cell = place / pitch() - kBlockCentre / kBlockPitch;
      return nearest_int(clamp(cell, 0.0F, static_cast<float>(cells - 1)));
    };
    const int index = along(p.y, rows) * columns + along(p.x, columns);
    return {dx[index], dy[index]};
  }

  /// The cells of the 32 blocks from number `first` on. Spare lanes repeat the last.
  template <class L>
  [[nodiscard]] FT_INLINE Vectors<L> cells_from(int first) const {
    const auto index =
        L::min(L::index() + static_cast<float>(first), static_cast<float>(size() - 1));
    const auto row = L::floor((index + 0.5F) / static_cast<float>(columns));
    return {L::fma(row, static_cast<float>(-columns), index), row};
  }
};

/// The two pictures that the guide relates, on one level.
struct BlockPictures {
  const Plane& from;
  View to;
};

/// In each lane, a block of the first picture that is to be found in the second.
template <class L>
class Block {
 public:
  using Float = typename L::Float;
  using Int = typename L::Int;

  FT_INLINE Block(const BlockPictures& pictures, const Vectors<L>& cell)
      : to_{pictures.to},
        corner_{cell.x * float{kBlockPitch}, cell.y * float{kBlockPitch}},
        words_{L::template gather_rows<kBlockSide, 2>(pictures.from, L::to_int(corner_.x),
                                                      L::to_int(corner_.y))},
        own_{correlate(words_.data())},
        variance_{own_.covariance(own_.sum, own_.squares)},
        is_clear_{is_in_view(corner_)} {}

  [[nodiscard]] FT_INLINE const Float& variance() const { return variance_; }

  /// One less the NCC at a whole-pixel shift, and at each of the next `Count - 1` downwards.
  template <int Count = 1>
  [[nodiscard]] FT_INLINE std::array<Float, Count> costs(const Vectors<L>& shift) const {
    const Vectors<L> corner{corner_.x + shift.x, corner_.y + shift.y};
    const auto held = [](const Float& at, int side) {
      return L::to_int(clamp_lanes<L>(at, -kBlockSide, static_cast<float>(side)));
    };
    const auto seen = L::template gather_rows<kBlockSide + Count - 1, 2>(
        to_.plane, held(corner.x, to_.plane.width), held(corner.y, to_.plane.height));
    const Float own_variance = variance_ + threshold::kBlockNoise;
    std::array<Float, Count> costs;
    FT_UNROLL
    for (int down = 0; down < Count; ++down) {
      const Sums sums = correlate(&seen[2 * down]);
      const Float ncc = (sums.covariance(own_.sum, sums.products) + threshold::kBlockNoise) /
                        L::sqrt(own_variance *
                                (sums.covariance(sums.sum, sums.squares) + threshold::kBlockNoise));
      const auto known = is_clear_ & is_in_view({corner.x, corner.y + static_cast<float>(down)});
      costs[down] = L::select(known, 1.0F - ncc, threshold::kBlockUnseen);
    }
    return costs;
  }

 private:
  static constexpr int kWords = 2 * kBlockSide;

  struct Sums {
    Int sum;
    Int squares;
    Int products;

    [[nodiscard]] FT_INLINE Float covariance(const Int& other_sum, const Int& product_sum) const {
      constexpr int kPixels = kBlockSide * kBlockSide;
      return L::to_float(product_sum * kPixels - sum * other_sum) * (1.0F / (kPixels * kPixels));
    }
  };

  [[nodiscard]] FT_INLINE Sums correlate(const Int* seen) const {
    Sums sums{0, 0, 0};
    FT_UNROLL
    for (int i = 0; i < kWords; ++i) {
      sums = {L::dot(seen[i], 0x01010101, sums.sum), L::dot(seen[i], seen[i], sums.squares),
              L::dot(seen[i], words_[i], sums.products)};
    }
    return sums;
  }

  /// A block may hang a little over the edge.
  [[nodiscard]] FT_INLINE typename L::Mask is_in_view(const Vectors<L>& corner) const {
    constexpr float kOverhang = 1.5F;
    return to_.aperture.template covers<L>(corner.x + kBlockCentre, corner.y + kBlockCentre,
                                           kOverhang - kBlockCentre);
  }

  const View& to_;
  Vectors<L> corner_;
  std::array<Int, kWords> words_;
  Sums own_;
  Float variance_;
  typename L::Mask is_clear_;
};

}  // namespace flowtrack::kernels
