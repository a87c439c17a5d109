// Which corners may become points. These steps need no verdicts, so they run beside them.
#pragma once

#include "kernels/points/dominant_motion.hpp"

namespace flowtrack::kernels {

/// One item per cell: strikes off the corners that are too near a better one, or the edge.
struct CompareCorners {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.corners.grid.size(); }

  FT_INLINE void operator()(int cell) const {
    const Corners& corners = state.corners;
    const Key own = corners.best[cell];
    if (own == 0) return;
    const Vec2 position = corners.position(own);
    bool crowded = !state.scene->aperture.contains(position, -inset());
    corners.grid.around(position, [&](int other) {
      crowded |= corners.best[other] > own && corners.too_near(corners.best[other], position);
    });
    if (crowded) {
      corners.crowded[cell] = 1;
      return;
    }
    FT_UNROLL
    for (const Blocks& blocks : corners.blocks) {
      atomic_max(blocks.best[blocks.grid.cell_of(position)], own);
    }
    if (state.settings.anchors && moves_by_itself(position)) corners.moving[cell] = 1;
  }

 private:
  using Moments = detail::Moments;

  /// The guide is coarse, and spills over outlines; so the corner's own pixels must prefer it.
  [[nodiscard]] FT_INLINE bool moves_by_itself(Vec2 position) const {
    if (state.scene->blind || state.scene->cut) return false;
    const Vec2 guided = state.guide.motion_near(position - state.guide.motion_near(position));
    const Vec2 dominant = dominant_motion(state, position - guided).at_centre;
    if (within(guided, dominant, threshold::kMoving * state.pixel()) ||
        !state.scene_before->aperture.contains(position - dominant, -inset()))
      return false;
    // A corner on an outline belongs to neither side, and fits neither motion well.
    const float own = misfit(position, guided);
    return own < threshold::kMoverMisfit &&
           own + threshold::kMovingSlack < threshold::kMovingFavour * misfit(position, dominant);
  }

  /// Of every second pixel around the corner with the frame before, if they came by `motion`.
  [[nodiscard]] FT_INLINE float misfit(Vec2 position, Vec2 motion) const {
    const int level = state.corners.level;
    const Plane& now = state.now.level[level];
    const Vec2 centre = level_scale(level) * position;
    const std::uint8_t* seen = now.at(static_cast<int>(centre.x), static_cast<int>(centre.y));
    const Between from{state.before.level[level], level_scale(level) * (position - motion), 0};
    std::array<float, Moments::kSums> sums{};
    for (int i = 0; i < square(kCornerSide); ++i) {
      const int offset =
          2 * ((i / kCornerSide - kCornerRadius) * now.stride + i % kCornerSide - kCornerRadius);
      const auto own = static_cast<float>(seen[offset] - *seen);
      const float other = from.blend(offset, now.stride) - static_cast<float>(*seen);
      sums = {sums[0] + 1,         sums[1] + own,         sums[2] + other,
              sums[3] + own * own, sums[4] + own * other, sums[5] + other * other};
    }
    return detail::misfit(Moments{sums.data()}, {.noise = state.scene->noise_floor(),
                                                 .gain_slack = threshold::kAnchorGain});
  }

  [[nodiscard]] FT_INLINE float inset() const {
    return (kCornerInset - 1) * level_pixel(state.corners.level);
  }
};

/// One warp: the score that `corner_quality` is a share of. With anchors, the strongest parts of
/// the picture are passed over, so that a caption or a lamp does not silence a dim scene.
struct FindStrongestCorner {
  State state;

  [[nodiscard]] FT_INLINE static int count() { return 1; }

  template <class L>
  FT_INLINE void run(int /*item*/) const {
    const Corners& corners = state.corners;
    const Blocks& largest = corners.blocks.back();
    for (int i = L::first(); i < largest.grid.size(); i += L::kStride) {
      const int column = i % largest.grid.columns * kPartColumns / largest.grid.columns;
      const int row = i / largest.grid.columns * kPartRows / largest.grid.rows;
      atomic_max(corners.part_best[row * kPartColumns + column], largest.best[i]);
    }
    L::once([] {});  // the lanes now read each other's parts
    Key strongest = 0;
    for (int part = L::first(); part < kParts; part += L::kStride) {
      const Key own = corners.part_best[part];
      int filled = 0;
      int stronger = 0;
      FT_UNROLL
      for (int other = 0; other < kParts; ++other) {
        filled += corners.part_best[other] != 0 ? 1 : 0;
        stronger += corners.part_best[other] > own ? 1 : 0;
      }
      if (stronger == (state.settings.anchors ? filled / threshold::kOutshiningParts : 0))
        strongest = own;
    }
    strongest = L::maximum(strongest);
    L::once([&] { *corners.strongest = strongest; });
  }
};

}  // namespace flowtrack::kernels
