// The CPU kernels: a plain scalar reference, and a SIMD version for each instruction set.
#pragma once

#include <span>
#include <vector>

#include "kernels/common/subjects.hpp"
#include "kernels/image/corners.hpp"

namespace flowtrack::kernels::cpu {

/// Items, or rows, from `begin` up to `end`. Ranges that don't overlap may run at the same time.
struct Range {
  int begin = 0;
  int end = 0;
};

/// The 32-bit words of scratch memory that a kernel may use on a picture this wide.
inline std::size_t scratch_words(int width) {
  return 24 * static_cast<std::size_t>(width + 2 * kMargin);
}

struct KernelSet {
  const char* name;

  /// Fills rows of `to` from `from`, made gray and filtered, taking every `step`th pixel (1 or 2).
  /// Beyond its edges, `from` repeats its outer pixels.
  void (*filter)(const Source& from, int from_width, int from_height, Filter filter, int step,
                 const Plane& to, Range rows, std::span<int> scratch);

  /// Finds the best corner of each cell in these rows of the grid.
  void (*find_corners)(const CornerSearch& search, Range cell_rows, std::span<int> scratch);

  void (*run_points)(const PointStep& step, Range items);
  void (*run_dense)(const DenseStep& step, Range items);
  void (*run_drawing)(const DrawStep& step, Range items);
  void (*run_image)(const ImageStep& step, Range items);
  void (*run_objects)(const ObjectStep& step, Range items);
};

const KernelSet& scalar_kernels();

/// Every SIMD version that this processor can run, the fastest first.
std::vector<const KernelSet*> simd_kernels();

/// Repeats a level's edge pixels over its border.
void fill_border(const Plane& level);

}  // namespace flowtrack::kernels::cpu
