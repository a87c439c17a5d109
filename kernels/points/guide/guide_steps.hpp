// Making the guide, from the smallest level down.
#pragma once

#include "kernels/points/guide/scene.hpp"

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
    const Vec2 block = as_vec2(item % result.columns, item / result.columns);
    const Vectors<L> cell{block.x, block.y};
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
    const Vectors<L> centre = result.centre_of(cell);
    const auto [shift, cost, sharpness] = best_minimum(block, centre, pictures.to.scale);
    L::store(shift.x * (1 / pictures.to.scale), result.dx + item * kLanes);
    L::store(shift.y * (1 / pictures.to.scale), result.dy + item * kLanes);
    if (census == nullptr) return;
    const Block<L> new_block{{pictures.to.plane, pictures.to}, cell};
    census->add<L>(L::index() <= static_cast<float>(result.size() - 1 - item * kLanes),
                   block.variance(), new_block.variance(), cost);
  }

 private:
  template <class L>
  struct Minimum {
    Vectors<L> shift;
    typename L::Float cost;
    typename L::Float sharpness;  ///< about the least curvature of the cost
  };

  /// A repeating pattern fits at many shifts, and the smaller levels choose among them by chance.
  /// So where the last frame's motion leads to a sharp minimum that is about as low, it stands.
  template <class L>
  [[nodiscard]] FT_INLINE Minimum<L> best_minimum(const Block<L>& block, const Vectors<L>& centre,
                                                  float scale) const {
    using namespace threshold;
    const Vectors<L> motion = input.last.motion_at(centre);
    const Vectors<L> last{motion.x * scale, motion.y * scale};
    Vectors<L> guess = best_guess(block, centre, last, scale);
    Minimum<L> best{guess, 9.0F, 0.0F};
    const int turns = guesses.level > result.level ? 2 : 1;
    FT_NO_UNROLL
    for (int turn = 0; turn < turns; ++turn, guess = last) {
      const auto is_other =
          guess.squared_distance(best.shift.x, best.shift.y) >= (turn == 0 ? 0 : square(kDistinct));
      if (!L::any(is_other)) break;
      const Minimum<L> found = improve(block, guess);
      const auto wins = is_other & (found.cost <= best.cost + kRepeatSlack) &
                        (found.sharpness >= (turn == 0 ? -9 : kRepeatSharpness));
      best = {{L::select(wins, found.shift.x, best.shift.x),
               L::select(wins, found.shift.y, best.shift.y)},
              L::select(wins, found.cost, best.cost),
              found.sharpness};
    }
    return best;
  }

  template <class L>
  [[nodiscard]] FT_INLINE Vectors<L> best_guess(const Block<L>& block, const Vectors<L>& centre,
                                                const Vectors<L>& last, float scale) const {
    using Float = typename L::Float;
    constexpr int kAround = 9;
    const Vectors<L> cell = guesses.cell_of(centre);
    std::array<Vectors<L>, kAround + 1> shifts;
    shifts[kAround] = last;
    FT_UNROLL
    for (int i = 0; i < kAround; ++i) {
      const int place = (i + kAround / 2) % kAround;  // its own comes first
      const Vec2 step = threshold::kNeighbourGap * as_vec2(place % 3 - 1, place / 3 - 1);
      const Vectors<L> motion = guesses.motion_of<L>({cell.x + step.x, cell.y + step.y});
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
      const Float cost =
          block.costs({round_lanes<L>(shift.x), round_lanes<L>(shift.y)})[0] +
          L::fma(roughness, threshold::kSmoothness / kAround, gap(last) * threshold::kInertia);
      const auto stays = least <= cost;
      best = {L::select(stays, best.x, shift.x), L::select(stays, best.y, shift.y)};
      least = L::min(least, cost);
    }
    return best;
  }

  /// The bottom of the quadratic through the nine costs around `guess`. A prior keeps a plain block
  /// there, and an edge from sliding along itself.
  template <class L, class Float = typename L::Float>
  [[nodiscard]] FT_INLINE static Minimum<L> improve(const Block<L>& block,
                                                    const Vectors<L>& guess) {
    const Vectors<L> middle{round_lanes<L>(guess.x), round_lanes<L>(guess.y)};
    std::array<std::array<Float, 3>, 3> c;  // by x, then y
    Vectors<L> best{0.0F, 0.0F};
    Float least = 9.0F;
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
    const Float x = near((xy * gy - yy * gx) * scale, best.x);
    const Float y = near((xy * gx - xx * gy) * scale, best.y);
    const Float bottom = c[1][1] + x * (gx + xx * x * 0.5F + xy * y) + y * (gy + yy * y * 0.5F);
    return {{middle.x + x, middle.y + y},
            L::max(L::min(least, bottom), 0.0F),
            1.0F / (scale * (xx + yy))};
  }
};

}  // namespace flowtrack::kernels
