#include "tracking/plan.hpp"

#include <algorithm>

namespace flowtrack {
namespace {

using kernels::divide_up;

int side_on_level(int side, int level) { return divide_up(side, 1 << level); }

/// The automatic depth follows about a twelfth of the picture a frame, at any size.
int flow_levels(const TrackerOptions& options, int shift_level, int shorter_side) {
  int levels = options.levels > 0 ? options.levels : std::max(shift_level + 2, 4);
  // As in OpenCV, a level is no use once the window covers it.
  while (levels > 1 && side_on_level(shorter_side, levels - 1) <= options.window) --levels;
  return levels;
}

}  // namespace

Plan make_plan(const TrackerOptions& options, int width, int height, std::int64_t usable_pixels) {
  Plan plan;
  plan.anchors = options.anchors;
  plan.searches = options.anchors && options.max_added_points > 0;
  const int longer_side = std::max(width, height);
  while (side_on_level(longer_side, plan.shift_level) > kernels::kShiftLevelSide)
    ++plan.shift_level;
  const int levels = flow_levels(options, plan.shift_level, std::min(width, height));
  plan.pyramid_levels = options.anchors ? std::max({levels, plan.shift_level + 1, 2}) : levels;

  // The pitch is the distance between points that cover the picture evenly. Cells are several
  // times finer, so that the count is met even where only part of the picture has texture.
  const double pitch =
      std::sqrt(static_cast<double>(usable_pixels) / std::max(options.max_points, 1));
  const auto grid = [&](int side) {
    return kernels::Grid{side, divide_up(width, side), divide_up(height, side)};
  };
  plan.cells = grid(options.min_distance > 0 ? std::max(options.min_distance, 2)
                                             : std::clamp(static_cast<int>(pitch / 3), 2, 8));
  for (int size = 0; size < kernels::kBlockSizes; ++size) {
    plan.blocks[size] = grid(std::max(static_cast<int>(0.8 * pitch), plan.cells.side) << size);
  }

  // Without anchors, a corner must also give its whole window enough texture.
  const float min_squared_slope = options.anchors ? 0.1F : 1.0F;
  plan.settings = {
      .flow = {options.window / 2, options.iterations, static_cast<float>(options.epsilon)},
      .top_level = levels - 1,
      .capacity =
          std::max(kernels::kRowsPerDetected * options.max_points + options.max_added_points, 1),
      .max_detected = options.max_points,
      .patience = options.patience,
      .backward_limit = static_cast<float>(options.backward_limit),
      .min_corner_score = min_squared_slope * kernels::kCornerScoreGain,
      .min_corner_share = static_cast<float>(options.corner_quality),
      .search_radius = std::clamp(longer_side / 10, 64, 128),
  };
  return plan;
}

}  // namespace flowtrack
