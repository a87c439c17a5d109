// Prefix sums, which give rows and ids an order that does not hang on timing.
#pragma once

#include <array>

#include "kernels/common/portable.hpp"

namespace flowtrack::kernels {

/// A scan step's `measure(item)` returns these. Its `place(item, own, before, total)` then gets the
/// item's own, their sum over the items before it, and over all. `measure` may be called again
/// meanwhile, so it must not read what `place` writes.
using Counts = std::array<int, 7>;

struct AddCounts {
  FT_INLINE Counts operator()(const Counts& a, const Counts& b) const {
    Counts sum{};
    FT_UNROLL
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] = a[i] + b[i];
    return sum;
  }
};

}  // namespace flowtrack::kernels
