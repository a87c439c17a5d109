// Dense flow, second half: variational refinement of a field.
//
// It minimises robust penalties on the change of brightness, the change of its gradient, and the
// field's own gradient. Each round warps, linearises with fixed robust weights, and relaxes.
#pragma once

#include "kernels/common/lanes.hpp"
#include "kernels/common/step.hpp"
#include "kernels/dense/patches.hpp"

namespace flowtrack::kernels {

/// A pixel of a tile and its neighbours. Each row has its even columns before its odd ones, so that
/// the pixels of one colour of a checkerboard lie side by side.
class TilePixel {
 public:
  enum Value : std::uint8_t {
    flow_x,
    flow_y,
    mean,    ///< of the two pictures, once the second is warped onto the first
    change,  ///< from the first to that
    xx,      ///< the data term: matrix * flow = target
    xy,
    yy,
    target_x,
    target_y,
    smoothness,  ///< the weight of its ties to the pixels right of it and below
  };
  static constexpr int kValues = smoothness + 1;

  /// With room for a neighbour at either end.
  FT_INLINE static constexpr int pitch(TileShape shape) { return shape.columns / 2 + 2; }
  FT_INLINE static constexpr int floats(TileShape shape) {
    return 2 * kValues * pitch(shape) * shape.rows;
  }

  /// The pixel in column 2 i + parity.
  template <class Tile>
  FT_INLINE TilePixel(const Tile& tile, int i, int parity, int row)
      : pitch_{pitch(tile.shape())},
        own_{tile.memory() + ((2 * kValues * row + parity) * pitch_ + i + 1)},
        left_{own_ + (parity == 0 ? pitch_ - 1 : -pitch_)} {}

  FT_INLINE float& operator()(Value value, int dx = 0, int dy = 0) const {
    // Named, because GCC 12's UBSan miscompiles a subscript on the conditional itself.
    float* const column = dx % 2 == 0 ? own_ : left_;
    return column[2 * (kValues * dy + value) * pitch_ + ((dx + 1) >> 1)];
  }
  [[nodiscard]] FT_INLINE Vec2 flow(int dx = 0, int dy = 0) const {
    return {(*this)(flow_x, dx, dy), (*this)(flow_y, dx, dy)};
  }
  FT_INLINE void set_flow(Vec2 flow) const {
    (*this)(flow_x) = flow.x;
    (*this)(flow_y) = flow.y;
  }

 private:
  int pitch_;
  float* own_;
  float* left_;  ///< its neighbour, among those of the other parity
};

/// One round, from one field to another.
struct RefineFlow {
  static constexpr int kHalfSweeps = 6;
  /// Each half sweep reaches a pixel further, and the data term two.
  static constexpr int kHalo = kHalfSweeps + 2;

  Plane from;
  Plane to;
  Field<Vec2> flow;
  Field<Vec2> refined;

  [[nodiscard]] FT_INLINE static int floats(TileShape shape) { return TilePixel::floats(shape); }
  [[nodiscard]] FT_INLINE int count(TileShape shape) const {
    return abreast(shape) * divide_up(flow.height, shape.rows - 2 * kHalo);
  }

  template <class Tile>
  FT_INLINE void run_tile(int item, const Tile& tile) const {
    const TileShape shape = tile.shape();
    const int left = item % abreast(shape) * (shape.columns - 2 * kHalo) - kHalo;
    const int top = item / abreast(shape) * (shape.rows - 2 * kHalo) - kHalo;
    // A pass takes the rows up to `halo` around the tile's own, and up to `outside` around the
    // picture. It takes all columns; what the outer ones get wrong does not spread to the tile's
    // own.
    const auto first = [&](int halo, int outside) { return larger(kHalo - halo, -top - outside); };
    const auto end = [&](int halo, int outside) {
      return smaller(shape.rows - kHalo + halo, flow.height + outside - top);
    };
    const auto at_both_parities = [&](const auto& work) {
      return [&, work](int i, int line) {
        work(TilePixel{tile, i, line & 1, line >> 1}, left + 2 * i + (line & 1), top + (line >> 1));
      };
    };
    tile.each_on_lanes(2 * first(kHalo, 2), 2 * end(kHalo, 2),
                       at_both_parities([&](TilePixel pixel, int x, int y) {
                         warp<typename Tile::Lanes>(pixel, x, y);
                       }));
    tile.each(2 * first(kHalfSweeps, 1), 2 * end(kHalfSweeps, 1),
              at_both_parities([&](TilePixel pixel, int x, int y) { linearise(pixel, x, y); }));
    FT_NO_UNROLL
    for (int halo = kHalfSweeps - 1; halo >= 0; --halo) {
      tile.each(first(halo, 0), end(halo, 0), [&](int i, int row) {
        const int parity = (top + row + halo + 1) & 1;  // of one colour of a checkerboard
        relax(TilePixel{tile, i, parity, row}, left + 2 * i + parity, top + row);
      });
    }
    const int right = smaller(left + shape.columns - kHalo, flow.width);
    tile.each(2 * first(0, 0), 2 * end(0, 0), at_both_parities([&](TilePixel pixel, int x, int y) {
                if (x >= left + kHalo && x < right) refined.at(x, y) = pixel.flow();
              }));
  }

 private:
  using enum TilePixel::Value;

  [[nodiscard]] FT_INLINE int abreast(TileShape shape) const {
    return divide_up(flow.width, shape.columns - 2 * kHalo);
  }

  /// Of `first` and the next pixels of its parity. Beyond the picture, its edge is repeated.
  template <class L, class Float = typename L::Float>
  FT_INLINE void warp(TilePixel first, int first_x, int y) const {
    const Vec2 last = as_vec2(flow.width - 1, flow.height - 1);
    const Float x =
        clamp_lanes<L>(L::fma(L::index(), 2.0F, static_cast<float>(first_x)), 0, last.x);
    y = clamp(y, 0, flow.height - 1);
    const auto column = L::to_int(x);
    const auto* vectors = reinterpret_cast<const float*>(&flow.at(0, y));
    const Vectors<L> vector{L::gather(vectors, column << 1), L::gather(vectors + 1, column << 1)};
    const Float own = L::gather(from, column, y);
    const Float warped = bilinear<L>(to, clamp_lanes<L>(x + vector.x, 0, last.x),
                                     clamp_lanes<L>(vector.y + static_cast<float>(y), 0, last.y))
                             .gray;
    L::store(vector.x, &first(TilePixel::flow_x));
    L::store(vector.y, &first(TilePixel::flow_y));
    L::store((own + warped) * 0.5F, &first(TilePixel::mean));
    L::store(warped - own, &first(TilePixel::change));
  }

  /// slope . (change of flow) + change = 0, scaled so that its error is in pixels.
  struct Constraint {
    FT_INLINE Constraint(Vec2 its_slope, float its_change)
        : slope{its_slope}, difference{its_change}, scale{1 / (dot(slope, slope) + 1)} {}

    [[nodiscard]] FT_INLINE float error() const { return scale * difference * difference; }

    FT_INLINE void add_to(Mat2& matrix, Vec2& target, Vec2 vector, float weight) const {
      const Vec2 weighted = weight * scale * slope;
      const float pull = dot(slope, vector) - difference;
      matrix = {std::fma(weighted.x, slope.x, matrix.xx), std::fma(weighted.x, slope.y, matrix.xy),
                0, std::fma(weighted.y, slope.y, matrix.yy)};
      target = add_scaled(target, pull, weighted);
    }

    Vec2 slope;
    float difference;
    float scale;
  };

  FT_INLINE static Vec2 add_scaled(Vec2 sum, float scale, Vec2 a) {
    return {std::fma(scale, a.x, sum.x), std::fma(scale, a.y, sum.y)};
  }

  /// Makes a squared error count as its absolute value, unless it is tiny.
  FT_INLINE static float robust_weight(float squared, float tiny) {
    return rough_inverse_root(squared + square(tiny));
  }

  /// Whether it lies between 0 and `last`, as 1 or 0. A branch would keep a CPU from vectorising.
  FT_INLINE static float is_within(float place, int last) {
    return std::abs(2 * place - static_cast<float>(last)) <= static_cast<float>(last + 1) ? 1 : 0;
  }

  FT_INLINE void linearise(TilePixel at, int x, int y) const {
    constexpr float kBrightnessWeight = 0.15F;
    constexpr float kGradientWeight = 0.5F;
    constexpr float kTinyError = 0.05F;
    constexpr float kTinyStep = 0.02F;
    constexpr float kEdge = 20;  // gray levels a pixel
    const auto slope_of = [&](TilePixel::Value value) {
      return 0.5F * Vec2{at(value, 1, 0) - at(value, -1, 0), at(value, 0, 1) - at(value, 0, -1)};
    };
    const auto bend = [&](int dx, int dy) {
      return 0.25F * (at(mean, dx, dy) + at(mean, -dx, -dy)) - 0.5F * at(mean);
    };
    const float cross = bend(1, 1) - bend(1, -1);
    const Constraint brightness{slope_of(mean), at(change)};
    const Constraint across{{bend(2, 0), cross}, slope_of(change).x};
    const Constraint down{{cross, bend(0, 2)}, slope_of(change).y};

    const Vec2 vector = at.flow();
    const Vec2 place = as_vec2(x, y);
    const float is_seen = is_within(place.x + vector.x, flow.width - 1) *
                          is_within(place.y + vector.y, flow.height - 1);
    const float weight =
        is_seen * kGradientWeight * robust_weight(across.error() + down.error(), kTinyError);
    Mat2 matrix{0, 0, 0, 0};
    Vec2 target;
    brightness.add_to(matrix, target, vector,
                      is_seen * kBrightnessWeight * robust_weight(brightness.error(), kTinyError));
    across.add_to(matrix, target, vector, weight);
    down.add_to(matrix, target, vector, weight);
    at(xx) = matrix.xx;
    at(xy) = matrix.xy;
    at(yy) = matrix.yy;
    at(target_x) = target.x;
    at(target_y) = target.y;

    // Weaker across the picture's edges, where motions meet.
    const Vec2 right = at.flow(1, 0) - vector;
    const Vec2 below = at.flow(0, 1) - vector;
    at(smoothness) = is_within(place.x, flow.width - 1) * is_within(place.y, flow.height - 1) *
                     robust_weight(dot(right, right) + dot(below, below), kTinyStep) /
                     std::fma(dot(brightness.slope, brightness.slope), 1 / square(kEdge), 1.0F);
  }

  FT_INLINE void relax(TilePixel at, int x, int y) const {
    constexpr float kOverRelaxation = 1.6F;
    constexpr float kInertia = 1e-3F;  // for a pixel that has neither data nor neighbours
    const Vec2 own = at.flow();
    Vec2 target = add_scaled({at(target_x), at(target_y)}, kInertia, own);
    float ties = kInertia;
    const auto tie = [&](float weight, Vec2 neighbour) {
      target = add_scaled(target, weight, neighbour);
      ties += weight;
    };
    const float onwards = at(smoothness);
    tie(at(smoothness, -1, 0), at.flow(-1, 0));
    tie(at(smoothness, 0, -1), at.flow(0, -1));
    tie(x + 1 < flow.width ? onwards : 0, at.flow(1, 0));
    tie(static_cast<float>(y + 1 < flow.height) * onwards, at.flow(0, 1));
    const Vec2 solved = inverse({at(xx) + ties, at(xy), at(xy), at(yy) + ties}) * target;
    at.set_flow(add_scaled(own, kOverRelaxation, solved - own));
  }
};

}  // namespace flowtrack::kernels
