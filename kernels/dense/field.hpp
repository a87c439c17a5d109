#pragma once

#include "kernels/common/portable.hpp"

namespace flowtrack::kernels {

template <class T>
struct Field {
  T* values = nullptr;
  int width = 0;
  int height = 0;

  [[nodiscard]] FT_INLINE int size() const { return width * height; }
  [[nodiscard]] FT_INLINE T& at(int x, int y) const { return values[y * width + x]; }
  [[nodiscard]] FT_INLINE T& nearest(int x, int y) const {
    return at(clamp(x, 0, width - 1), clamp(y, 0, height - 1));
  }
};

}  // namespace flowtrack::kernels
