// The best of a square of scores, and its best rival.
#pragma once

#include <cstdlib>

#include "kernels/common/portable.hpp"

namespace flowtrack::kernels {

/// The index of the highest score, leaving out those within `radius` of index `avoid`.
/// Scores stand in a square; none is taken to be below zero.
template <class L, class Score>
FT_INLINE Key find_peak(const Score* scores, int side, int avoid = 0, int radius = -1) {
  Key best = 0;
  FT_UNROLL_BY(10)
  for (int i = L::first(); i < side * side; i += L::kStride) {
    const bool near = radius >= 0 && larger(std::abs(i % side - avoid % side),
                                            std::abs(i / side - avoid / side)) <= radius;
    const auto score = static_cast<float>(scores[i]);
    best = larger(best, make_key(score > 0 && !near ? score : 0, i));
  }
  return L::maximum(best);
}

}  // namespace flowtrack::kernels
