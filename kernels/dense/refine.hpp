// Dense flow, second half: variational refinement of a field.
//
// It minimises robust penalties on the change of brightness, the change of its gradient, and the
// field's own gradient. Each round warps, linearises with fixed robust weights, and relaxes.
#pragma once

#include "kernels/dense/patches.hpp"

namespace flowtrack::kernels {

/// The two pictures, once the second is warped onto the first.
struct alignas(8) Overlaid {
  float mean;
  float change;
};

/// A pixel's data term: matrix * flow = target.
struct alignas(8) DataTerm {
  float xx;
  float xy;
  float yy;
  float smoothness;  ///< the weight of its ties to the pixels right of it and below
  Vec2 target;
};

/// One item per pixel.
struct WarpPicture {
  Plane from;
  Plane to;
  Field<Vec2> flow;
  Field<Overlaid> overlaid;

  [[nodiscard]] FT_INLINE int count() const { return flow.size(); }

  FT_INLINE void operator()(int item) const {
    const int x = item % flow.width;
    const int y = item / flow.width;
    const auto own = static_cast<float>(*from.at(x, y));
    const float warped = bilinear(to, as_vec2(x, y) + flow.values[item]);
    overlaid.values[item] = {0.5F * (own + warped), warped - own};
  }
};

/// One item per pixel.
struct LineariseFlow {
  Field<Vec2> flow;
  Field<Overlaid> overlaid;
  Field<DataTerm> terms;

  [[nodiscard]] FT_INLINE int count() const { return flow.size(); }

  FT_INLINE void operator()(int item) const {
    constexpr float kBrightnessWeight = 0.15F;
    constexpr float kGradientWeight = 0.5F;
    const int x = item % flow.width;
    const int y = item / flow.width;
    const auto at = [&](int dx, int dy) { return overlaid.nearest(x + dx, y + dy); };
    const Overlaid here = at(0, 0);
    const Vec2 slope = 0.5F * Vec2{at(1, 0).mean - at(-1, 0).mean, at(0, 1).mean - at(0, -1).mean};
    const Vec2 vector = flow.values[item];

    DataTerm term{0, 0, 0, smoothness(x, y, slope), {}};
    if (Plane{.width = flow.width, .height = flow.height}.contains(as_vec2(x, y) + vector)) {
      const float cross =
          0.25F * (at(1, 1).mean - at(-1, 1).mean - at(1, -1).mean + at(-1, -1).mean);
      const Constraint brightness{slope, here.change};
      const Constraint across{{0.25F * (at(2, 0).mean + at(-2, 0).mean) - 0.5F * here.mean, cross},
                              0.5F * (at(1, 0).change - at(-1, 0).change)};
      const Constraint down{{cross, 0.25F * (at(0, 2).mean + at(0, -2).mean) - 0.5F * here.mean},
                            0.5F * (at(0, 1).change - at(0, -1).change)};
      brightness.add_to(term, vector, kBrightnessWeight * robust_weight(brightness.error()));
      const float weight = kGradientWeight * robust_weight(across.error() + down.error());
      across.add_to(term, vector, weight);
      down.add_to(term, vector, weight);
    }
    terms.values[item] = term;
  }

 private:
  /// slope . (change of flow) + change = 0, scaled so that its error is in pixels.
  struct Constraint {
    FT_INLINE Constraint(Vec2 its_slope, float its_change)
        : slope{its_slope}, change{its_change}, scale{1 / (dot(slope, slope) + 1)} {}

    [[nodiscard]] FT_INLINE float error() const { return scale * change * change; }

    FT_INLINE void add_to(DataTerm& term, Vec2 flow, float weight) const {
      const Vec2 weighted = weight * scale * slope;
      term.xx += weighted.x * slope.x;
      term.xy += weighted.x * slope.y;
      term.yy += weighted.y * slope.y;
      term.target = term.target + (dot(slope, flow) - change) * weighted;
    }

    Vec2 slope;
    float change;
    float scale;
  };

  /// Makes a squared error count as its absolute value, unless it is tiny.
  FT_INLINE static float robust_weight(float squared) {
    return 1 / std::sqrt(squared + square(0.05F));
  }

  /// Weaker across the picture's edges, where motions meet.
  [[nodiscard]] FT_INLINE float smoothness(int x, int y, Vec2 slope) const {
    constexpr float kTinyStep = 0.02F;
    constexpr float kEdge = 20;  // gray levels a pixel
    const Vec2 right = flow.nearest(x + 1, y) - flow.at(x, y);
    const Vec2 below = flow.nearest(x, y + 1) - flow.at(x, y);
    return 1 / std::sqrt(dot(right, right) + dot(below, below) + square(kTinyStep)) /
           (1 + dot(slope, slope) / square(kEdge));
  }
};

/// One item per pixel of one colour of a checkerboard, whose neighbours are all of the other.
struct RelaxFlow {
  Field<DataTerm> terms;
  Field<Vec2> flow;
  int colour;

  [[nodiscard]] FT_INLINE int count() const { return divide_up(flow.width, 2) * flow.height; }

  FT_INLINE void operator()(int item) const {
    constexpr float kOverRelaxation = 1.6F;
    constexpr float kInertia = 1e-3F;  // for a pixel that has neither data nor neighbours
    const int y = item / divide_up(flow.width, 2);
    const int x = item % divide_up(flow.width, 2) * 2 + (y + colour) % 2;
    if (x >= flow.width) return;
    const DataTerm term = terms.at(x, y);
    const Vec2 own = flow.at(x, y);
    Vec2 target = term.target + kInertia * own;
    float ties = kInertia;
    const auto tie = [&](float weight, Vec2 neighbour) {
      target = target + weight * neighbour;
      ties += weight;
    };
    if (x > 0) tie(terms.at(x - 1, y).smoothness, flow.at(x - 1, y));
    if (y > 0) tie(terms.at(x, y - 1).smoothness, flow.at(x, y - 1));
    if (x + 1 < flow.width) tie(term.smoothness, flow.at(x + 1, y));
    if (y + 1 < flow.height) tie(term.smoothness, flow.at(x, y + 1));
    const Vec2 solved = inverse({term.xx + ties, term.xy, term.xy, term.yy + ties}) * target;
    flow.at(x, y) = own + kOverRelaxation * (solved - own);
  }
};

}  // namespace flowtrack::kernels
