// Which levels a deep picture uses.
#pragma once

#include "kernels/image/convert.hpp"
#include "media/workspace.hpp"

namespace flowtrack::media {

struct LevelSpan {
  int low = 0;
  int high = 0;

  [[nodiscard]] int size() const { return high - low; }
  [[nodiscard]] bool holds(LevelSpan other) const { return low <= other.low && other.high <= high; }
  bool operator==(const LevelSpan&) const = default;
};

struct LevelRange {
  /// Without hot or dead pixels, and single rows or columns.
  LevelSpan whole;
  /// Without glints and what is clipped either, unless there is only noise besides.
  LevelSpan scene;
  /// Of a typical part of the picture.
  LevelSpan typical;
};

LevelRange measure_levels(const kernels::DeepPlane& luma, Workspace& workspace);

}  // namespace flowtrack::media
