// What follows from the options once the picture's size is known.
#pragma once

#include "flowtrack/options.hpp"
#include "kernels/points/state.hpp"

namespace flowtrack {

struct Plan {
  kernels::Settings settings;
  int pyramid_levels = 0;
  int guide_level = 0;
  int guide_top_level = 0;
  int corner_level = 0;
  kernels::Grid cells;
  std::array<kernels::Grid, kernels::kBlockSizes> blocks;
};

/// `usable_pixels` are those that the mask leaves.
Plan make_plan(const TrackerOptions& options, int width, int height, std::int64_t usable_pixels);

}  // namespace flowtrack
