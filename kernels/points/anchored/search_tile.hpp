// Comparing a point's context with the picture at every place of a small square.
#pragma once

#include "kernels/points/state.hpp"

namespace flowtrack::kernels {

inline constexpr int kTileSide = 16;

template <class L>
class SearchTile {
 public:
  using Float = typename L::Float;

  /// `centre` is where the context's point is expected, in pixels of the full size.
  FT_INLINE SearchTile(const State& state, int slot, int look, Vec2 centre)
      : view_{state.view_now(state.tracks[slot].level + 1)},
        disc_{state.discs->context},
        context_{state.patches[slot].looks[look].context},
        warp_{state.tracks[slot].warps[look]},
        noise_{state.scene->noise_floor()},
        middle_{view_.scale * centre - warp_ * context_.point},
        corner_{std::floor(middle_.x) - (kHalf - 1), std::floor(middle_.y) - (kHalf - 1)} {}

  /// A place costs `pull` more for each square pixel of its distance from the centre.
  [[nodiscard]] FT_INLINE Peak best(float pull) const {
    if (!view_.plane.contains(middle_, kHalf) || !stretches_less_than(warp_, kStretch)) return {};
    const Bands misfits = compare();
    Bands costs;
    Float least = Fit::kFailed;
    Float best_y = 0.0F;
    Float best_misfit = Fit::kFailed;
    FT_UNROLL
    for (int band = 0; band < kBands; ++band) {
      costs[band] = L::fma(places(band).squared_distance(middle_), pull, misfits[band]);
      const auto stays = least <= costs[band];
      best_y = L::select(stays, best_y, places(band).y);
      best_misfit = L::select(stays, best_misfit, misfits[band]);
      least = L::min(least, costs[band]);
    }
    const int lane = L::argmax(Fit::kFailed - least);
    const Vec2 best = Vectors<L>{places(0).x, best_y}.read(lane);
    Float rival = Fit::kFailed;
    FT_UNROLL
    for (int band = 0; band < kBands; ++band) {
      const auto apart = places(band).squared_distance(best) >= square(threshold::kRivalGap);
      rival = L::min(rival, L::select(apart, costs[band], Fit::kFailed));
    }
    return {(1 / view_.scale) * (best + warp_ * context_.point), L::read(best_misfit, lane),
            L::read(rival, L::argmax(Fit::kFailed - rival))};
  }

 private:
  static constexpr int kHalf = kTileSide / 2;
  /// The lanes take two rows of places at a time.
  static constexpr int kBands = kTileSide / 2;
  using Bands = std::array<Float, kBands>;
  static constexpr float kStretch = 2.5F;
  static_assert(kStretch * (kContextRadius + 0.5F) + 2 < kBorder, "it stays within the border");

  [[nodiscard]] FT_INLINE Vectors<L> places(int band) const {
    const Vectors<L> place = lane_grid<L>(kTileSide);
    return {place.x + corner_.x, place.y + (corner_.y + static_cast<float>(2 * band))};
  }

  /// Each sample goes to the whole pixel that the warp puts it nearest to.
  [[nodiscard]] FT_INLINE Bands compare() const {
    const int stride = view_.plane.stride;
    const std::uint8_t* corner =
        view_.plane.at(static_cast<int>(corner_.x), static_cast<int>(corner_.y));
    std::array<Float, 3> own{};  // the sums of 1, T and TT
    Bands i{};
    Bands ii{};
    Bands ti{};
    FT_NO_UNROLL
    for (int step = 0; step < kContextSteps; ++step) {
      const PatchSample<L> sample{context_, disc_, step, threshold::kContextSupport};
      const Float offsets = L::fma(round_lanes<L>(L::fma(sample.x, warp_.yx, sample.y * warp_.yy)),
                                   static_cast<float>(stride),
                                   round_lanes<L>(L::fma(sample.x, warp_.xx, sample.y * warp_.xy)));
      const Float t = sample.gray() - context_.gray;
      const Float weighted = sample.weight * t;
      own = {own[0] + sample.weight, own[1] + weighted, L::fma(weighted, t, own[2])};
      FT_UNROLL_BY(2)
      for (int lane = 0; lane < kLanes; ++lane) {
        const float weight = L::read(sample.weight, lane);
        const float weighted_t = L::read(weighted, lane);
        const std::uint8_t* pixels = corner + static_cast<int>(L::read(offsets, lane));
        FT_UNROLL
        for (int band = 0; band < kBands; ++band) {
          const Float seen = L::load_pixels(pixels + 2 * band * stride, stride) - context_.gray;
          i[band] = L::fma(seen, weight, i[band]);
          ii[band] = L::fma(seen * weight, seen, ii[band]);
          ti[band] = L::fma(seen, weighted_t, ti[band]);
        }
      }
    }
    const auto [weight, t, tt] = L::sum(own);
    const float share = 1 / larger(weight, 1e-6F);
    Bands misfits;
    FT_UNROLL
    for (int band = 0; band < kBands; ++band) {
      const Float mean = i[band] * share;
      const Float energy = ii[band] * share - mean * mean + (tt * share - square(t * share));
      const Float residual = L::max(energy - (ti[band] - mean * t) * (2 * share), 0.0F);
      misfits[band] = L::select(view_.aperture.covers<L>(places(band).x, places(band).y, 0.5F),
                                residual / (energy + noise_), Fit::kFailed);
    }
    return misfits;
  }

  View view_;
  const Disc<kContextSteps>& disc_;
  const StoredPatch<kContextSteps>& context_;
  Mat2 warp_;
  float noise_;
  Vec2 middle_;
  Vec2 corner_;
};

}  // namespace flowtrack::kernels
