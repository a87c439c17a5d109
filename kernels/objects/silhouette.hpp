// Which pixels of a cut-out belong to a thing: a soft mask that the flow carries from frame to
// frame, and that motion and colour correct.
#pragma once

#include "kernels/dense/field.hpp"
#include "kernels/image/resample.hpp"
#include "kernels/objects/thresholds.hpp"

namespace flowtrack::kernels {

inline constexpr int kCutOutSide = 112;
inline constexpr float kCutOutMiddle = (kCutOutSide - 1) / 2.0F;

/// A step for each pixel of a cut-out.
struct OverCutOut {
  [[nodiscard]] FT_INLINE static int count() { return kCutOutSide; }
  [[nodiscard]] FT_INLINE static int columns() { return kCutOutSide; }
};

struct Colour {
  static constexpr int kBins = 8 * 16 * 16;
  float luma = 0;
  float cb = 0;
  float cr = 0;

  /// Most colours are pale, so chroma's outer levels share their bins.
  [[nodiscard]] FT_INLINE int bin() const {
    const auto of = [](float chroma) { return clamp((static_cast<int>(chroma) - 68) >> 3, 0, 15); };
    return static_cast<int>(luma) >> 5 << 8 | of(cb) << 4 | of(cr);
  }
};

FT_INLINE float squared_distance(Colour a, Colour b) {
  return square(a.luma - b.luma) + 4 * (square(a.cb - b.cb) + square(a.cr - b.cr));
}

/// A small picture of a thing and its surroundings. The planes have margins, and share one stride
/// and one allocation.
struct CutOut {
  Plane luma;
  Plane cb;
  Plane cr;
  Plane mask;  ///< 255 where it is surely the thing

  [[nodiscard]] FT_INLINE Colour at(int x, int y) const {
    const auto of = [&](const Plane& plane) { return static_cast<float>(*plane.at(x, y)); };
    return {of(luma), of(cb), of(cr)};
  }
  [[nodiscard]] FT_INLINE Colour at(Vec2 place) const {
    const Between between{luma, place, 0};
    const auto of = [&](const Plane& plane) {
      return between.blend(static_cast<int>(plane.origin - luma.origin), luma.stride);
    };
    return {of(luma), of(cb), of(cr)};
  }
  [[nodiscard]] FT_INLINE float belonging(Vec2 place) const { return bilinear(mask, place) / 255; }
};

/// An upright rectangle.
struct Box {
  Vec2 centre;
  Vec2 size;

  [[nodiscard]] FT_INLINE Vec2 low() const { return centre - 0.5F * size; }
  [[nodiscard]] FT_INLINE Vec2 high() const { return centre + 0.5F * size; }
  /// 0 in the middle, and 1 on the ellipse that it holds.
  [[nodiscard]] FT_INLINE float squared_radius(Vec2 p) const {
    const Vec2 offset = 2 * (p - centre) / size;
    return dot(offset, offset);
  }
  /// 0 inside.
  [[nodiscard]] FT_INLINE float distance(Vec2 p) const {
    return larger(
        larger(std::abs(p.x - centre.x) - size.x / 2, std::abs(p.y - centre.y) - size.y / 2), 0.0F);
  }
};

/// An affine flow over a cut-out.
struct Layer {
  Vec2 shift;
  Mat2 gradient{0, 0, 0, 0};

  FT_INLINE Vec2 operator()(Vec2 p) const {
    return shift + gradient * (p - Vec2{kCutOutMiddle, kCutOutMiddle});
  }
};

/// From 0 for no miss to 1, and a half at `width`.
FT_INLINE float unlikeness(Vec2 miss, float width) {
  return dot(miss, miss) / (dot(miss, miss) + square(width));
}

/// For a mask.
FT_INLINE std::uint8_t belonging_at(float odds) {
  const float scaled = box::kSharpness * odds;
  return static_cast<std::uint8_t>(128 + 127.5F * scaled / std::sqrt(1 + square(scaled)));
}

struct FlowSample {
  Vec2 place;
  Vec2 flow;
  float weight;     ///< more where there is texture
  float belonging;  ///< in the frame before
  bool is_changed;  ///< the flow leads to another colour
};

/// What the layers are fitted to.
struct SampleFlow {
  static constexpr int kPitch = 3;
  static constexpr int kAbreast = kCutOutSide / kPitch;
  CutOut now;
  CutOut before;
  Field<Vec2> flow;  ///< back to `before`
  Box picture;
  FlowSample* samples;

  [[nodiscard]] FT_INLINE static int count() { return square(kAbreast); }

  FT_INLINE void operator()(int item) const {
    constexpr float kFlat = 2 * kSobelGain;
    const int x = 1 + item % kAbreast * kPitch;
    const int y = 1 + item / kAbreast * kPitch;
    const Vec2 place = as_vec2(x, y);
    const Gradient slope = sobel(now.luma.at(x, y), now.luma.stride);
    const float weight = 0.1F + unlikeness(as_vec2(slope.x, slope.y), kFlat);
    const Vec2 back = flow.at(x, y);
    const bool is_seen = picture.distance(place) == 0 && before.luma.contains(place + back);
    samples[item] = {
        place, back, is_seen ? weight : 0, before.belonging(place + back),
        squared_distance(now.at(x, y), before.at(place + back)) > square(box::kOtherColour)};
  }
};

/// The odds where there is no frame before: only a box and, once they are learnt, colours.
struct SeedMask : OverCutOut {
  CutOut now;
  Box thing;
  const float* colour_odds;
  Field<float> odds;

  FT_INLINE void operator()(int x, int y) const {
    const Vec2 place = as_vec2(x, y);
    odds.at(x, y) = box::kSeedOdds * (1 - thing.squared_radius(place)) +
                    colour_odds[now.at(x, y).bin()] - thing.distance(place);
  }
};

struct WeighEvidence : OverCutOut {
  CutOut now;
  CutOut before;
  Field<Vec2> flow;
  Layer own;
  std::array<Layer, 2> grounds;
  Box thing;  ///< where its motion has taken it
  const float* colour_odds;
  Field<float> odds;

  FT_INLINE void operator()(int x, int y) const {
    const Vec2 place = as_vec2(x, y);
    const Vec2 back = flow.at(x, y);
    const Colour colour = now.at(x, y);
    odds.at(x, y) = box::kMemory * (2 * before.belonging(place + back) - 1) +
                    of_motion(place, back, colour) + box::kColour * colour_odds[colour.bin()] +
                    box::kCentral * larger(1 - thing.squared_radius(place), 0.0F) -
                    box::kBeyondBox * thing.distance(place) - box::kScepticism;
  }

 private:
  /// A limb moves unlike both the body and the background, so only the latter is held to closely.
  [[nodiscard]] FT_INLINE float of_motion(Vec2 place, Vec2 back, Colour colour) const {
    const Vec2 first = grounds[0](place);
    const Vec2 second = grounds[1](place);
    const bool is_first = dot(back - first, back - first) <= dot(back - second, back - second);
    const Vec2 ground{is_first ? first.x : second.x, is_first ? first.y : second.y};
    const Vec2 body = own(place);
    const float off_ground = unlikeness(back - ground, box::kGroundMiss);
    const auto residual = [&](Vec2 way) {
      return std::sqrt(squared_distance(colour, before.at(place + way)));
    };
    const float as_ground = residual(ground);
    const float as_body = residual(body);
    const float for_thing =
        box::kUnlikeGround * off_ground -
        box::kUnlikeThing * unlikeness(back - body, box::kThingMiss) +
        box::kResidual * (as_ground - as_body) / (as_ground + as_body + box::kResidualNoise);
    return for_thing * (1 - box::kUncovered * before.belonging(place + ground)) -
           box::kLikeGround * (1 - off_ground) * unlikeness(body - ground, box::kGroundMiss);
  }
};

/// Neighbours of like colour, `reach` away, share their odds. It also makes the mask of them.
struct SmoothOdds : OverCutOut {
  CutOut now;
  Field<float> from;
  Field<float> to;
  int reach;
  Box picture;

  FT_INLINE void operator()(int x, int y) const {
    const Colour own = now.at(x, y);
    float sum = from.at(x, y);
    float weights = 1;
    const auto add = [&](int dx, int dy) {
      const float weight =
          1 / (1 + squared_distance(own, now.at(x + dx, y + dy)) / square(box::kSameSurface));
      sum += weight * from.nearest(x + dx, y + dy);
      weights += weight;
    };
    add(-reach, 0);
    add(reach, 0);
    add(0, -reach);
    add(0, reach);
    to.at(x, y) = sum / weights;
    *now.mask.at(x, y) = picture.distance(as_vec2(x, y)) > 0 ? 0 : belonging_at(sum / weights);
  }
};

/// How many of the thing's pixels each column has, and then each row.
using MaskSums = std::array<int, std::size_t{2} * kCutOutSide>;

struct SumMask {
  Plane mask;
  MaskSums* sums;

  [[nodiscard]] FT_INLINE static int count() { return 2 * kCutOutSide; }

  FT_INLINE void operator()(int item) const {
    const bool is_column = item < kCutOutSide;
    const std::uint8_t* first = is_column ? mask.at(item, 0) : mask.at(0, item - kCutOutSide);
    const int step = is_column ? mask.stride : 1;
    int sum = 0;
    FT_UNROLL_BY(16)
    for (int i = 0; i < kCutOutSide; ++i) sum += first[i * step] >> 7;
    (*sums)[item] = sum;
  }
};

}  // namespace flowtrack::kernels
