// What a thing looks like: its colours against those around it, and a thumbnail to find it by.
#pragma once

#include "kernels/objects/silhouette.hpp"

namespace flowtrack::kernels {

/// One bin of the histograms.
struct ColourBin {
  int thing_count;  ///< in this frame
  int ground_count;
  float first;  ///< shares of the thing's pixels
  float thing;
  float ground;
};

/// One item for every fourth pixel.
struct CountColours {
  static constexpr int kAbreast = kCutOutSide / 2;
  CutOut now;
  ColourBin* bins;

  [[nodiscard]] FT_INLINE static int count() { return square(kAbreast); }

  FT_INLINE void operator()(int item) const {
    const int x = 2 * (item % kAbreast);
    const int y = 2 * (item / kAbreast);
    // Or the edge between two bins would cut a plain ground in two, and make one half a thing.
    const auto dither = [&](int period, float bin) {
      return box::kDither * bin *
             (static_cast<float>(item % period) / static_cast<float>(period - 1) - 0.5F);
    };
    const auto [luma, cb, cr] = now.at(x, y);
    ColourBin& bin = bins[Colour{clamp(luma + dither(11, 32), 0.0F, 255.0F), cb + dither(5, 8),
                                 cr + dither(3, 8)}
                              .bin()];
    atomic_add(*now.mask.at(x, y) >= 128 ? bin.thing_count : bin.ground_count, 4);
  }
};

/// One item per bin. It wipes the counts.
struct LearnColours {
  ColourBin* bins;
  float* odds;
  float area;  ///< of the thing, in pixels
  bool is_first;

  [[nodiscard]] FT_INLINE static int count() { return Colour::kBins; }

  FT_INLINE void operator()(int item) const {
    ColourBin& bin = bins[item];
    const float thing = static_cast<float>(bin.thing_count) / (area + 1);
    const float ground = static_cast<float>(bin.ground_count) / (square(kCutOutSide) - area + 1);
    bin = is_first ? ColourBin{0, 0, thing, thing, ground}
                   : ColourBin{0, 0, bin.first, mix(bin.thing, thing, box::kColourRate),
                               mix(bin.ground, ground, box::kGroundRate)};
    // A float's bits are its logarithm, near enough.
    const auto bits = [](float share) { return std::bit_cast<int>(share + box::kRareColour); };
    odds[item] =
        static_cast<float>(bits(mix(bin.thing, bin.first, box::kFirstColours)) - bits(bin.ground)) /
        (1 << 23);
  }
};

/// A mask from colours alone.
struct MarkColours : OverCutOut {
  CutOut around;
  const float* odds;

  FT_INLINE void operator()(int x, int y) const {
    *around.mask.at(x, y) = belonging_at(odds[around.at(x, y).bin()] - box::kTellingColour);
  }
};

struct Thumbnail {
  static constexpr int kSide = 16;
  static constexpr int kPixels = kSide * kSide;
  std::array<Colour, kPixels> colours;
  std::array<float, kPixels> weights;
};

/// One item per pixel of the look.
struct LearnThumbnail {
  CutOut now;
  Box thing;
  Thumbnail* look;
  float rate;

  [[nodiscard]] FT_INLINE static int count() { return Thumbnail::kPixels; }

  FT_INLINE void operator()(int item) const {
    const Vec2 pixel = 1.0F / Thumbnail::kSide * thing.size;
    const Vec2 place =
        thing.low() +
        (as_vec2(item % Thumbnail::kSide, item / Thumbnail::kSide) + Vec2{0.5F, 0.5F}) * pixel;
    const auto mean = [&](const Plane& plane) {
      const auto at = [&](float dx, float dy) {
        return bilinear(plane, place + Vec2{dx, dy} * pixel);
      };
      return (at(-0.25F, -0.25F) + at(0.25F, -0.25F) + at(-0.25F, 0.25F) + at(0.25F, 0.25F)) / 4;
    };
    Colour& own = look->colours[item];
    own = {mix(own.luma, mean(now.luma), rate), mix(own.cb, mean(now.cb), rate),
           mix(own.cr, mean(now.cr), rate)};
    look->weights[item] = mix(look->weights[item], mean(now.mask) / 255, rate);
  }
};

/// One item per place of the look in `around`. `best` gets the greatest likeness, with its item.
///
/// Likeness is partly of the pixels, and partly of the masks, which serves a thing that has bent.
struct FindThumbnail {
  static constexpr int kAbreast = kCutOutSide - Thumbnail::kSide + 1;
  CutOut around;
  const Thumbnail* look;
  Box picture;
  float nearness;  ///< the likeness that a step to the cut-out's edge costs
  Key* best;

  [[nodiscard]] FT_INLINE static int count() { return square(kAbreast); }
  [[nodiscard]] FT_INLINE static Vec2 middle_of(int item) {
    return as_vec2(item % kAbreast, item / kAbreast) +
           0.5F * Vec2{Thumbnail::kSide - 1, Thumbnail::kSide - 1};
  }

  FT_INLINE void operator()(int item) const {
    constexpr float kNoise = 100;  // square gray levels
    if (picture.distance(middle_of(item)) > 0) return;
    const Colour middle = look->colours[(Thumbnail::kPixels + Thumbnail::kSide) / 2];
    float weights = 0;
    float misfit = 0;
    float squares = 0;
    float overlap = 0;
    float marked = 0;
    float area = 0.001F;
    Colour sum;
    for (int i = 0; i < Thumbnail::kPixels; ++i) {
      const int x = item % kAbreast + i % Thumbnail::kSide;
      const int y = item / kAbreast + i / Thumbnail::kSide;
      const float belonging = look->weights[i];
      const float weight = belonging + box::kContext;
      const Colour own = look->colours[i];
      weights += weight;
      misfit += weight * squared_distance(own, around.at(x, y));
      marked += *around.mask.at(x, y);
      area += belonging;
      overlap += belonging * *around.mask.at(x, y);
      squares += weight * squared_distance(own, middle);
      sum = {sum.luma + weight * own.luma, sum.cb + weight * own.cb, sum.cr + weight * own.cr};
    }
    const Colour mean{sum.luma / weights, sum.cb / weights, sum.cr / weights};
    const float contrast = squares / weights - squared_distance(mean, middle) + kNoise;
    const float step = length(middle_of(item) - Vec2{kCutOutMiddle, kCutOutMiddle}) / kCutOutMiddle;
    const float likeness = mix(contrast / (contrast + misfit / weights),
                               overlap / (255 * area + marked - overlap), box::kShapeShare);
    atomic_max(*best, make_key(larger(likeness - nearness * step, 0.0F), item));
  }
};

}  // namespace flowtrack::kernels
