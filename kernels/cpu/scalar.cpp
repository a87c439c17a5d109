// The scalar reference: each kernel as its definition, pixel by pixel.

#include <cstring>

#include "kernels/cpu/run_step.hpp"
#include "kernels/cpu/scalar_lanes.hpp"
#include "kernels/dense/steps.hpp"
#include "kernels/drawing/steps.hpp"
#include "kernels/image/steps.hpp"
#include "kernels/objects/steps.hpp"
#include "kernels/points/steps.hpp"

namespace flowtrack::kernels::cpu {
namespace {

void filter_rows(const Source& from, int from_width, int from_height, Filter filter, int step,
                 const Plane& to, Range rows, std::span<int> /*scratch*/) {
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < to.width; ++x) {
      int sum = 0;
      for (int dy = -2; dy <= 2; ++dy) {
        for (int dx = -2; dx <= 2; ++dx) {
          sum += filter.tap(dx) * filter.tap(dy) *
                 from.gray(clamp(step * x + dx, 0, from_width - 1),
                           clamp(step * y + dy, 0, from_height - 1));
        }
      }
      *to.at(x, y) = static_cast<std::uint8_t>(Filter::round(sum));
    }
  }
}

float score_at(const Plane& plane, int x, int y) {
  int xx = 0;
  int xy = 0;
  int yy = 0;
  for (int dy = -kCornerRadius; dy <= kCornerRadius; ++dy) {
    for (int dx = -kCornerRadius; dx <= kCornerRadius; ++dx) {
      const Gradient g = sobel(plane.at(x + dx, y + dy), plane.stride);
      xx += g.x * g.x;
      xy += g.x * g.y;
      yy += g.y * g.y;
    }
  }
  return corner_score(xx, xy, yy);
}

void find_corners(const CornerSearch& search, Range cell_rows, std::span<int> /*scratch*/) {
  const Plane& plane = search.plane;
  const Grid& grid = search.grid;
  const int end = smaller(cell_rows.end * grid.side, plane.height - kCornerInset);
  for (int y = larger(cell_rows.begin * grid.side, kCornerInset); y < end; ++y) {
    for (int x = kCornerInset; x < plane.width - kCornerInset; ++x) {
      if (search.mask.origin != nullptr && *search.mask.at(x, y) == 0) continue;
      const float score = score_at(plane, x, y);
      Key& best = search.best[y / grid.side * grid.columns + x / grid.side];
      if (score >= search.min_score) best = larger(best, corner_key(score, x, y));
    }
  }
}

template <class Subject>
void run(const Subject& any, Range items) {
  std::visit([=](const auto& step) { run_step<ScalarLanes>(step, items); }, any);
}

}  // namespace

const KernelSet& scalar_kernels() {
  static constexpr KernelSet kSet{"scalar", filter_rows, find_corners, run, run, run, run, run};
  return kSet;
}

float* tile_memory(int floats) {
  thread_local std::vector<float> memory;
  memory.resize(std::max<std::size_t>(memory.size(), floats));
  return memory.data();
}

void fill_border(const Plane& level) {
  for (int y = 0; y < level.height; ++y) {
    std::memset(level.at(-kBorder, y), *level.at(0, y), kBorder);
    std::memset(level.at(level.width, y), *level.at(level.width - 1, y), kBorder);
  }
  const std::size_t bytes = level.width + 2 * kBorder;
  for (int y = 1; y <= kBorder; ++y) {
    std::memcpy(level.at(-kBorder, -y), level.at(-kBorder, 0), bytes);
    std::memcpy(level.at(-kBorder, level.height - 1 + y), level.at(-kBorder, level.height - 1),
                bytes);
  }
}

}  // namespace flowtrack::kernels::cpu
