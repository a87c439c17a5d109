// Supporters: places around a point that moved as it did, and carry it while it is hidden.
#pragma once

#include "kernels/points/state.hpp"

namespace flowtrack::kernels {

/// One point's supporters, a lane to each.
template <class L>
class SupporterLanes {
 public:
  using Float = typename L::Float;

  /// Until they are `known`, they are trusted by their nearness alone.
  FT_INLINE SupporterLanes(const State& state, int slot, bool known)
      : state_{state},
        stored_{state.patches[slot].supporters},
        offset_{L::load(state.discs->spiral_x.data()) * state.pixel(),
                L::load(state.discs->spiral_y.data()) * state.pixel()},
        radius_{L::sqrt(offset_.squared_distance(Vec2{})) * (1 / state.pixel())},
        nearness_{1.0F / square(L::fma(radius_, 1 / threshold::kSupporterReach, 1.0F))},
        trust_{known ? L::load(stored_.trust.data()) : nearness_} {}

  /// After a step from `origin`: trust grows in those that made it too, and soon dies in others.
  FT_INLINE void learn(Vec2 origin, const Motion& motion) const {
    constexpr float kRate = 0.1F;
    const Vectors<L> moves =
        state_.guide.motion_at<L>({offset_.x + origin.x, offset_.y + origin.y});
    const Float miss =
        motion.miss(offset_, moves).squared_distance(Vec2{}) * (1 / square(state_.pixel()));
    // The motion is less certain further from the point.
    const Float agreement = 1.0F / (miss / square(L::fma(radius_, 0.01F, 1.0F)) + 1.0F);
    const Float kept = trust_ * L::fma(agreement, 0.7F, 0.3F);
    L::store(L::fma(kept, 1 - kRate, nearness_ * kRate / (miss + 1.0F)), stored_.trust.data());
  }

  /// Moves them on, and returns the motion of those that still move much as the point did. A rigid
  /// thing keeps its pace, so they must agree more closely, and a few stragglers cannot turn it.
  [[nodiscard]] FT_INLINE Vec2 ride(const Point& point, bool just_lost, bool is_rigid) const {
    const Vectors<L> places =
        just_lost ? Vectors<L>{offset_.x + point.position.x, offset_.y + point.position.y}
                  : Vectors<L>{L::load(stored_.x.data()), L::load(stored_.y.data())};
    const Vectors<L> moves = state_.scene->blind ? Vectors<L>{point.motion.x, point.motion.y}
                                                 : state_.guide.motion_at(places);
    const Vectors<L> moved{places.x + moves.x, places.y + moves.y};
    const bool has_motion = point.age > 1;
    const float leeway =
        threshold::kRideBase * state_.pixel() + threshold::kRideShare * length(point.motion);
    const Float agreement =
        bell<L>(moves.squared_distance(point.motion), has_motion ? leeway : 1e6F);
    const Float trust =
        trust_ * agreement * (is_rigid ? agreement : 1.0F) *
        L::select(state_.scene->aperture.covers<L>(moved.x, moved.y), Float{1.0F}, 0.05F);
    L::store(moved.x, stored_.x.data());
    L::store(moved.y, stored_.y.data());
    L::store(L::select(trust >= 1e-6F, trust, 0.0F), stored_.trust.data());  // no denormals
    return mode_of(moves, trust, point.motion, is_rigid ? threshold::kRigidQuorum : 1e-3F);
  }

 private:
  /// Mean shift, with a kernel that narrows, finds the motion that most of the trust is behind.
  [[nodiscard]] FT_INLINE Vec2 mode_of(const Vectors<L>& moves, const Float& trust, Vec2 motion,
                                       float quorum) const {
    float reach = 4 * state_.pixel();
    FT_NO_UNROLL
    for (int round = 0; round < 3; ++round, reach *= 0.5F) {
      const Float weight = trust / L::fma(moves.squared_distance(motion), 1 / square(reach), 1.0F);
      const auto [x, y, total] = L::sum(std::array{weight * moves.x, weight * moves.y, weight});
      if (total > quorum) motion = (1 / total) * Vec2{x, y};
    }
    return motion;
  }

  const State& state_;
  Supporters& stored_;
  Vectors<L> offset_;
  Float radius_;  ///< in pixels of the working level
  Float nearness_;
  Float trust_;
};

}  // namespace flowtrack::kernels
