// A step is one kernel, written once for all devices: a value that holds its arguments and has
// `count()` items. The items are independent, apart from the order-free atomics of portable.hpp.
//
// Each subject lists its steps in a variant, and is compiled apart from the others.
#pragma once

#include <array>
#include <variant>

#include "kernels/common/portable.hpp"

namespace flowtrack::kernels {

/// `step(item)` runs on one thread.
template <class Step>
concept ThreadStep = requires(const Step& step) {
  step(0);
};

/// `step(x, y)` for each of `columns()` in each of `count()` rows. No pixel reads what another
/// writes, so that a CPU can vectorise the rows.
template <class Step>
concept PixelStep = requires(const Step& step) {
  step(0, 0);
};

/// The size of a tile, with its halo.
struct TileShape {
  int columns = 0;
  int rows = 0;
};

/// `step.run_tile(item, tile)` for each of `count(shape)` tiles, in several passes through
/// `floats(shape)` of fast memory. The result must not depend on the shape. A `tile` offers:
///
///   shape(), memory()
///   each(top, bottom, body)   `body(i, row)` for i below half its columns, in those of its rows.
///   No
///                             call reads what another writes, and all end before the next pass
///   each_on_lanes(...)        the same with `body(first, row)` for 32 values of i, on its `Lanes`
template <class Step>
concept TileStep = requires(const Step& step) {
  step.floats(TileShape{});
};

/// A prefix sum, which gives rows and ids an order that does not hang on timing. `measure(item)`
/// returns Counts. `place(item, own, before, total)` then gets the item's own, their sum over the
/// items before it, and over all. `measure` may be called again meanwhile, so it must not read what
/// `place` writes.
template <class Step>
concept ScanStep = requires(const Step& step) {
  step.measure(0);
};

/// `step.run<Lanes>(item)` runs on 32 lanes; see lanes.hpp.
template <class Step>
concept WarpStep = !ThreadStep<Step> && !PixelStep<Step> && !TileStep<Step> && !ScanStep<Step>;

using Counts = std::array<int, 7>;

struct AddCounts {
  FT_INLINE Counts operator()(const Counts& a, const Counts& b) const {
    Counts sum{};
    FT_UNROLL
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] = a[i] + b[i];
    return sum;
  }
};

/// Two independent steps on lanes as one, which saves the GPU a launch.
template <class First, class Second>
struct Beside {
  First first;
  Second second;

  [[nodiscard]] FT_INLINE int count() const { return first.count() + second.count(); }

  template <class L>
  FT_INLINE void run(int item) const {
    if (item < first.count()) return first.template run<L>(item);
    second.template run<L>(item - first.count());
  }
};

}  // namespace flowtrack::kernels
