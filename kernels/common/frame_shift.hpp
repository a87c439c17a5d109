// The shift of the whole picture, by exhaustive correlation on a coarse level.
//
// It sees a jerk of the camera that no point's own velocity predicts.
#pragma once

#include "kernels/common/lanes.hpp"
#include "kernels/common/peak.hpp"

namespace flowtrack::kernels {

inline constexpr int kShiftLevelSide = 160;  ///< the level used is the first that is no larger
inline constexpr int kShiftRange = 12;       ///< pixels of that level, each way
inline constexpr int kShiftSide = 2 * kShiftRange + 1;
inline constexpr int kShifts = kShiftSide * kShiftSide;

struct FrameShift {
  Vec2 shift;      ///< the last one that was certain
  Vec2 change;     ///< from the frame before, if both were certain
  float likeness;  ///< of the two pictures at the best shift
  bool certain;
};

/// A level's fine detail, clipped so that exposure hardly matters. Zeros pad every row and both
/// ends, so that a shift is one offset into a flat array.
struct Relief {
  std::int16_t* values = nullptr;
  int width = 0;
  int height = 0;

  [[nodiscard]] FT_INLINE int stride() const { return width + kShiftRange; }
  [[nodiscard]] FT_INLINE int size() const { return stride() * height; }
  [[nodiscard]] FT_INLINE int padding() const { return stride() * (kShiftRange + 1); }
};

/// One item per pixel.
struct MakeRelief {
  Plane level;
  Relief relief;

  [[nodiscard]] FT_INLINE int count() const { return level.width * level.height; }

  FT_INLINE void operator()(int item) const {
    constexpr int kClip = 32;
    const int x = item % level.width;
    const int y = item / level.width;
    const int detail = 4 * *level.at(x, y) - *level.at(x - 2, y) - *level.at(x + 2, y) -
                       *level.at(x, y - 2) - *level.at(x, y + 2);
    relief.values[y * relief.stride() + x] =
        static_cast<std::int16_t>(clamp(detail, -kClip, kClip));
  }
};

/// A warp correlates one part of the pictures at a run of neighbouring shifts. Two more runs match
/// each picture with itself, and so start with its energy. `scores` start as zeros.
struct CorrelateShifts {
  static constexpr int kRun = 5;
  static constexpr int kParts = 16;
  static constexpr int kEnergyBefore = kShifts;
  static constexpr int kEnergyNow = kShifts + kRun;
  static constexpr int kScores = kShifts + 2 * kRun;
  static_assert(kShiftSide % kRun == 0);

  Relief before;
  Relief now;
  int* scores;

  [[nodiscard]] FT_INLINE static int count() { return kScores / kRun * kParts; }

  template <class L>
  FT_INLINE void run(int item) const {
    const int score = item / kParts * kRun;
    const int part = item % kParts;
    const int offset =
        (score / kShiftSide - kShiftRange) * now.stride() + score % kShiftSide - kShiftRange;
    const std::int16_t* a = score == kEnergyNow ? now.values : before.values;
    const std::int16_t* b = score < kShifts ? now.values + offset : a;
    const int end = now.size() * (part + 1) / kParts;
    std::array<int, kRun> sums{};
    FT_UNROLL_BY(6)
    for (int i = now.size() * part / kParts + L::first(); i < end; i += L::kStride) {
      for (int k = 0; k < kRun; ++k) sums[k] += a[i] * b[i + k];
    }
    for (int& sum : sums) sum = L::total(sum);
    L::once([&] {
      for (int k = 0; k < kRun; ++k) atomic_add(scores[score + k], sums[k]);
    });
  }
};

/// One warp. A repeating pattern has several peaks, of which the highest is merely the one that
/// falls best on the coarse pixels; so only a peak without a rival counts.
struct PickShift {
  const int* scores;
  const FrameShift* previous;
  FrameShift* result;
  int level;

  [[nodiscard]] FT_INLINE static int count() { return 1; }

  template <class L>
  FT_INLINE void run(int /*item*/) const {
    constexpr float kMinLikeness = 0.25F;
    constexpr float kMaxRival = 0.4F;  // a peak between pixels loses up to half its height
    const Key peak = find_peak<L>(scores, kShiftSide);
    const auto at = static_cast<int>(key_tie_breaker(peak));
    const Key rival = find_peak<L>(scores, kShiftSide, at, 2);
    const float energy = static_cast<float>(scores[CorrelateShifts::kEnergyBefore]) *
                         static_cast<float>(scores[CorrelateShifts::kEnergyNow]);
    const int x = at % kShiftSide - kShiftRange;
    const int y = at / kShiftSide - kShiftRange;

    FrameShift found{previous->shift, {}, key_score(peak) / std::sqrt(energy + 1), false};
    found.certain = found.likeness >= kMinLikeness &&
                    key_score(rival) < kMaxRival * key_score(peak) && std::abs(x) < kShiftRange &&
                    std::abs(y) < kShiftRange;
    if (found.certain) {
      found.shift =
          static_cast<float>(1 << level) * Vec2{static_cast<float>(x) + vertex(at, 1),
                                                static_cast<float>(y) + vertex(at, kShiftSide)};
      if (previous->certain) found.change = found.shift - previous->shift;
    }
    L::once([&] { *result = found; });
  }

 private:
  /// Of the parabola through a peak and its two neighbours.
  [[nodiscard]] FT_INLINE float vertex(int at, int step) const {
    const int curvature = 2 * scores[at] - scores[at - step] - scores[at + step];
    return static_cast<float>(scores[at + step] - scores[at - step]) /
           static_cast<float>(larger(2 * curvature, 1));
  }
};

}  // namespace flowtrack::kernels
