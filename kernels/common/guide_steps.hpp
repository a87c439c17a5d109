// Making the guide, from the smallest level down.
#pragma once

#include "kernels/common/scene.hpp"

namespace flowtrack::kernels {

/// A warp to a block of the top level, and a lane to each shift.
struct SearchBlocks {
  GuideInput input;
  BlockField result;

  [[nodiscard]] FT_INLINE int count() const { return result.size(); }

  template <class L>
  FT_INLINE void run(int item) const {
    using Float = typename L::Float;
    // Lanes stand 16 abreast, and each takes a column of shifts.
    constexpr int kRange = 7;
    constexpr int kColumn = kRange + 1;
    const BlockPictures pictures = input.pictures(result.level);
    const float scale = pictures.to.scale;
    const Vectors<L> cell{static_cast<float>(item % result.columns),
                          static_cast<float>(item / result.columns)};
    const Vec2 last = scale * input.last.motion_at(result.centre_of(cell)).read(0);
    const Vectors<L> place = lane_grid<L>(16);
    const Vectors<L> first{place.x - float{kRange},
                           L::fma(place.y, float{kColumn}, -float{kRange})};
    const auto costs = Block<L>{pictures, cell}.template costs<kColumn>(first);
    Float least = 9.0F;
    Float best_y = 0.0F;
    FT_UNROLL
    for (int down = 0; down < kColumn; ++down) {
      const Vectors<L> shift{first.x, first.y + static_cast<float>(down)};
      const Float far =
          L::sqrt(L::min(shift.squared_distance(last), shift.squared_distance(Vec2{})));
      const Float cost = L::fma(far, threshold::kInertia, costs[down]);
      best_y = L::select(least <= cost, best_y, shift.y);
      least = L::min(least, cost);
    }
    const Vec2 best = (1 / scale) * Vectors<L>{first.x, best_y}.read(L::argmax(9.0F - least));
    L::once([&] {
      result.dx[item] = best.x;
      result.dy[item] = best.y;
    });
  }
};

/// A lane to a block: takes the best of its neighbours' motions and its last, and improves it.
struct RefineBlocks {
  GuideInput input;
  BlockField guesses;  ///< of the level above, or of the round before
  BlockField result;
  BlockCensus* census;  ///< null if this round is not counted

  [[nodiscard]] FT_INLINE int count() const { return divide_up(result.size(), kLanes); }

  template <class L>
  FT_INLINE void run(int item) const {
    const BlockPictures pictures = input.pictures(result.level);
    const Vectors<L> cell = result.cells_from<L>(item * kLanes);
    const Block<L> block{pictures, cell};
    const Vectors<L> guess = best_guess(block, result.centre_of(cell), pictures.to.scale);
    typename L::Float cost;
    const Vectors<L> shift = improve(block, guess, cost);
    L::store(shift.x * (1 / pictures.to.scale), result.dx + item * kLanes);
    L::store(shift.y * (1 / pictures.to.scale), result.dy + item * kLanes);
    if (census == nullptr) return;
    const Block<L> new_block{{pictures.to.plane, pictures.to}, cell};
    census->add<L>(L::index() <= static_cast<float>(result.size() - 1 - item * kLanes),
                   block.variance(), new_block.variance(), cost);
  }

 private:
  template <class L>
  [[nodiscard]] FT_INLINE Vectors<L> best_guess(const Block<L>& block, const Vectors<L>& centre,
                                                float scale) const {
    using Float = typename L::Float;
    constexpr int kAround = 9;
    const Vectors<L> cell = guesses.cell_of(centre);
    std::array<Vectors<L>, kAround + 1> shifts;
    FT_UNROLL
    for (int i = 0; i <= kAround; ++i) {
      const int place = (i + kAround / 2) % kAround;  // its own comes first
      const Vec2 step = threshold::kNeighbourGap * as_vec2(place % 3 - 1, place / 3 - 1);
      const Vectors<L> motion = i < kAround
                                    ? guesses.motion_of<L>({cell.x + step.x, cell.y + step.y})
                                    : input.last.motion_at(centre);
      shifts[i] = {motion.x * scale, motion.y * scale};
    }
    Vectors<L> best = shifts[0];
    Float least = 9.0F;
    FT_UNROLL
    for (int i = 0; i <= kAround; ++i) {
      const Vectors<L>& shift = shifts[i];
      if (i > 0 && !L::any(shift.squared_distance(best.x, best.y) >= 0.25F)) continue;
      const auto gap = [&](const Vectors<L>& other) {
        return L::min(abs_lanes<L>(shift.x - other.x) + abs_lanes<L>(shift.y - other.y),
                      threshold::kMotionEdge);
      };
      Float roughness = 0.0F;
      FT_UNROLL
      for (int other = 0; other < kAround; ++other) roughness = roughness + gap(shifts[other]);
      const Float cost = block.costs({round_lanes<L>(shift.x), round_lanes<L>(shift.y)})[0] +
                         L::fma(roughness, threshold::kSmoothness / kAround,
                                gap(shifts[kAround]) * threshold::kInertia);
      const auto stays = least <= cost;
      best = {L::select(stays, best.x, shift.x), L::select(stays, best.y, shift.y)};
      least = L::min(least, cost);
    }
    return best;
  }

  /// The bottom of the quadratic through the nine costs around `guess`. A prior keeps a plain block
  /// there, and an edge from sliding along itself.
  template <class L, class Float = typename L::Float>
  [[nodiscard]] FT_INLINE static Vectors<L> improve(const Block<L>& block, const Vectors<L>& guess,
                                                    Float& least) {
    const Vectors<L> middle{round_lanes<L>(guess.x), round_lanes<L>(guess.y)};
    std::array<std::array<Float, 3>, 3> c;  // by x, then y
    Vectors<L> best{0.0F, 0.0F};
    least = 9.0F;
    FT_UNROLL
    for (int i = 0; i < 3; ++i) {
      c[i] = block.template costs<3>({middle.x + static_cast<float>(i - 1), middle.y - 1.0F});
      FT_UNROLL
      for (int j = 0; j < 3; ++j) {
        const Vec2 step = as_vec2(i - 1, j - 1);
        c[i][j] = L::fma(guess.squared_distance(middle.x + step.x, middle.y + step.y),
                         threshold::kBlockPrior, c[i][j]);
        const auto stays = least <= c[i][j];
        best = {L::select(stays, best.x, step.x), L::select(stays, best.y, step.y)};
        least = L::min(least, c[i][j]);
      }
    }
    const Float gx = (c[2][1] - c[0][1]) * 0.5F;
    const Float gy = (c[1][2] - c[1][0]) * 0.5F;
    const Float xx = L::max(c[2][1] + c[0][1] - c[1][1] * 2.0F, threshold::kBlockPrior);
    const Float yy = L::max(c[1][2] + c[1][0] - c[1][1] * 2.0F, threshold::kBlockPrior);
    const Float most = L::sqrt(xx * yy) * 0.9F;
    const Float xy =
        L::min(L::max((c[2][2] + c[0][0] - c[2][0] - c[0][2]) * 0.25F, 0.0F - most), most);
    const Float scale = 1.0F / (xx * yy - xy * xy);
    const auto near = [](const Float& step, const Float& whole) {
      return whole + clamp_lanes<L>(step - whole, -0.6F, 0.6F);
    };
    return {middle.x + near((xy * gy - yy * gx) * scale, best.x),
            middle.y + near((xy * gx - xx * gy) * scale, best.y)};
  }
};

}  // namespace flowtrack::kernels
