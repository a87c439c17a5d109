#pragma once

#include "kernels/common/lanes.hpp"
#include "kernels/common/step.hpp"
#include "kernels/cpu/kernel_set.hpp"

#ifdef __clang__
#define FT_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define FT_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace flowtrack::kernels::cpu {

/// It fits a core's own cache.
inline constexpr TileShape kTileShape{128, 96};

template <class L>
struct CpuTile {
  using Lanes = L;

  static constexpr TileShape shape() { return kTileShape; }
  [[nodiscard]] float* memory() const { return floats; }

  template <class Body>
  FT_INLINE static void each(int top, int bottom, Body body) {
    constexpr int kHalf = shape().columns / 2;
    for (int row = top; row < bottom; ++row) {
      FT_INDEPENDENT
      for (int i = 0; i < kHalf; ++i) body(i, row);
    }
  }

  template <class Body>
  FT_INLINE static void each_on_lanes(int top, int bottom, Body body) {
    for (int row = top; row < bottom; ++row) {
      for (int first = 0; first < shape().columns / 2; first += kLanes) body(first, row);
    }
  }

  float* floats;
};

/// At least so many, which last until this thread's next call.
float* tile_memory(int floats);

/// A scan must be given all of its items at once.
template <class Lanes, class Step>
FT_INLINE void run_step(const Step& step, Range items) {
  if constexpr (ThreadStep<Step>) {
    for (int i = items.begin; i < items.end; ++i) step(i);
  } else if constexpr (PixelStep<Step>) {
    const Step own = step;  // or a store of a byte might change it, for all the compiler knows
    const int columns = own.columns();
    for (int y = items.begin; y < items.end; ++y) {
      FT_INDEPENDENT
      for (int x = 0; x < columns; ++x) own(x, y);
    }
  } else if constexpr (TileStep<Step>) {
    const Step own = step;
    const CpuTile<Lanes> tile{tile_memory(step.floats(kTileShape))};
    for (int i = items.begin; i < items.end; ++i) own.run_tile(i, tile);
  } else if constexpr (WarpStep<Step>) {
    for (int i = items.begin; i < items.end; ++i) step.template run<Lanes>(i);
  } else {
    const AddCounts add;
    Counts total{};
    for (int i = items.begin; i < items.end; ++i) total = add(total, step.measure(i));
    Counts before{};
    for (int i = items.begin; i < items.end; ++i) {
      const Counts own = step.measure(i);
      step.place(i, own, before, total);
      before = add(before, own);
    }
  }
}

}  // namespace flowtrack::kernels::cpu
