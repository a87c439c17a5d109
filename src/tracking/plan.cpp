#include "tracking/plan.hpp"

#include <algorithm>

namespace flowtrack {
namespace {

using kernels::divide_up;

int side_on_level(int side, int level) { return divide_up(side, 1 << level); }

/// The automatic depth follows about a twelfth of the picture a frame, at any size.
int flow_levels(const TrackerOptions& options, int width, int height) {
  constexpr int kSmallSide = 160;
  int small_level = 0;
  while (side_on_level(std::max(width, height), small_level) > kSmallSide) ++small_level;
  int levels = options.levels > 0 ? options.levels : std::max(small_level + 2, 4);
  // As in OpenCV, a level is no use once the window covers it.
  while (levels > 1 && side_on_level(std::min(width, height), levels - 1) <= options.window)
    --levels;
  return levels;
}

/// The first level with no more pixels than a square of this side has.
int first_level_within(double side, int width, int height) {
  int level = 0;
  while (std::sqrt(static_cast<double>(width) * height) > side * (1 << level)) ++level;
  return level;
}

/// Corners are found on the level where they will be followed, unless they must stand closer than
/// that allows.
void plan_detection(Plan& plan, const TrackerOptions& options, int width, int height,
                    std::int64_t usable_pixels, int level) {
  // The pitch is the distance between points that cover the picture evenly. Cells are several
  // times finer, so that the count is met even where only part of the picture has texture, and a
  // small mover has room for its share.
  constexpr int kCellsPerPitch = 3;
  constexpr int kLeastSideOnLevel = 4;
  const double pitch =
      std::sqrt(static_cast<double>(usable_pixels) / std::max(options.max_points, 1));
  const int side =
      options.min_distance > 0 ? options.min_distance : static_cast<int>(pitch / kCellsPerPitch);
  while (level > 0 && side < kLeastSideOnLevel << level) --level;
  const int side_there = options.min_distance > 0
                             ? side_on_level(side, level)
                             : std::min(side >> level, options.anchors ? 5 : 8);

  const auto grid = [&](int cell) {
    return kernels::Grid{cell, divide_up(width, cell), divide_up(height, cell)};
  };
  plan.corner_level = level;
  plan.cells = grid(std::max(side_there, 2) << level);
  for (int size = 0; size < kernels::kBlockSizes; ++size) {
    plan.blocks[size] = grid(std::max(static_cast<int>(0.8 * pitch), plan.cells.side) << size);
  }
}

}  // namespace

Plan make_plan(const TrackerOptions& options, int width, int height, std::int64_t usable_pixels) {
  Plan plan;
  const double working_side = kernels::threshold::kWorkingSide;
  plan.guide_top_level = options.levels > 0 ? options.levels - 1
                                            : first_level_within(working_side / 16, width, height);
  plan.guide_level =
      std::min(first_level_within(working_side / 2, width, height), plan.guide_top_level);
  const int working_level =
      std::min(first_level_within(working_side, width, height), plan.guide_top_level);
  const int levels = flow_levels(options, width, height);
  // A search looks one level above its point's.
  const int highest = std::max(plan.guide_top_level, working_level + kernels::kPlainLevels + 1);
  plan.pyramid_levels = options.anchors ? std::max(levels, highest + 1) : levels;

  plan_detection(plan, options, width, height, usable_pixels, options.anchors ? working_level : 0);

  // Without anchors, a corner must also give its whole window enough texture.
  const float min_squared_slope = options.anchors ? 0.1F : 1.0F;
  plan.settings = {
      .flow = {options.window / 2, options.iterations, static_cast<float>(options.epsilon)},
      .anchors = options.anchors,
      .top_level = levels - 1,
      .max_detected = options.max_points,
      .patience = options.patience,
      .backward_limit = static_cast<float>(options.backward_limit),
      .min_corner_score = min_squared_slope * kernels::kCornerScoreGain,
      .min_corner_share = static_cast<float>(options.corner_quality),
      .working_level = working_level,
  };
  return plan;
}

}  // namespace flowtrack
