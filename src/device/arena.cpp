#include "device/arena.hpp"

#include "kernels/image/pyramid.hpp"

namespace flowtrack {

kernels::Pyramid take_pyramid(Arena& arena, int width, int height, int levels) {
  using kernels::kMargin;
  kernels::Pyramid pyramid{.levels = levels};
  for (int level = 0; level < levels; ++level) {
    const int stride = kernels::divide_up(width, 64) * 64 + 2 * kMargin;
    const std::size_t line = stride;
    auto* origin =
        arena.take<std::uint8_t>(line * (height + 2 * kMargin), line * kMargin + kMargin);
    pyramid.level[level] = {origin, stride, width, height};
    width = (width + 1) / 2;
    height = (height + 1) / 2;
  }
  return pyramid;
}

kernels::Plane take_plane(Arena& arena, int width, int height) {
  return take_pyramid(arena, width, height, 1).level[0];
}

}  // namespace flowtrack
