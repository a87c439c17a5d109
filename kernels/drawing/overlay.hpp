// Points and their trails.
#pragma once

#include "kernels/drawing/ink.hpp"

namespace flowtrack::kernels {

enum class Colouring : std::uint8_t { direction, speed, id };

/// In Ink's colours.
struct Palette {
  static constexpr int kSize = 256;
  std::array<unsigned, kSize> wheel{};
  std::array<unsigned, kSize> ramp{};  ///< slow to fast
  unsigned still = 0;
  unsigned outline = 0;
};

/// A point to be drawn.
struct Mark {
  Vec2 position;
  int slot = 0;    ///< of its trail
  int length = 0;  ///< the positions in its trail, this one included
  std::uint8_t id_hue = 0;
  bool stands_out = false;
};

struct Trails {
  const Mark* marks = nullptr;
  int count = 0;
  Vec2* history = nullptr;  ///< by slot, a ring of `kept` positions
  int kept = 0;
  int newest = 0;  ///< this frame's place in every ring

  [[nodiscard]] FT_INLINE Vec2& position(int slot, int frames_ago) const {
    return history[std::ptrdiff_t{slot} * kept + (newest + kept - frames_ago) % kept];
  }
};

/// One item per mark.
struct ExtendTrails {
  Trails trails;

  [[nodiscard]] FT_INLINE int count() const { return trails.count; }

  FT_INLINE void operator()(int item) const {
    trails.position(trails.marks[item].slot, 0) = trails.marks[item].position;
  }
};

/// One item per mark and piece: the point itself, then each segment of its trail.
struct InkTrails {
  Trails trails;
  const Palette* palette;
  Ink ink;
  int segments;
  float radius;      ///< of a point, in pixels
  float full_speed;  ///< pixels a frame at the ramp's end
  Colouring colouring;

  [[nodiscard]] FT_INLINE int count() const { return trails.count * (segments + 1); }

  FT_INLINE void operator()(int item) const {
    const Mark& point = trails.marks[item % trails.count];
    const int piece = item / trails.count;
    if (piece >= point.length) return;
    if (piece == 0) {
      ink_point(point.position, point.stands_out ? 1.4F * radius : radius, colour_of(point));
      return;
    }
    const float freshness = 1 - static_cast<float>(piece - 1) / static_cast<float>(segments);
    constexpr float kEdge = 2.5F;  // soft, because sharp lines are costly to encode
    ink.segment(trails.position(point.slot, piece - 1), trails.position(point.slot, piece),
                radius * (0.15F + 0.3F * freshness), 0.7F * freshness, colour_of(point), kEdge);
  }

 private:
  [[nodiscard]] FT_INLINE unsigned colour_of(const Mark& point) const {
    if (colouring == Colouring::id) return palette->wheel[point.id_hue];
    // Motion over a few frames, so that noise does not make the colours flicker.
    const int frames = smaller(point.length - 1, 4);
    const Vec2 motion = (1 / static_cast<float>(larger(frames, 1))) *
                        (point.position - trails.position(point.slot, frames));
    const float share = std::sqrt(dot(motion, motion)) / full_speed;
    if (colouring == Colouring::speed) {
      return palette->ramp[nearest_int(std::sqrt(smaller(share, 1.0F)) * (Palette::kSize - 1))];
    }
    constexpr float kStill = 0.005F;
    if (share < kStill) return palette->still;
    return palette->wheel[nearest_int(turn_of(motion) * Palette::kSize) % Palette::kSize];
  }

  FT_INLINE void ink_point(Vec2 centre, float size, unsigned colour) const {
    const float outer = 1.35F * size;
    const int reach = static_cast<int>(outer) + 1;
    for (int y = nearest_int(centre.y) - reach; y <= nearest_int(centre.y) + reach; ++y) {
      for (int x = nearest_int(centre.x) - reach; x <= nearest_int(centre.x) + reach; ++x) {
        const Vec2 gap = Vec2{static_cast<float>(x), static_cast<float>(y)} - centre;
        const float fill = Ink::coverage(gap, size);
        unsigned mixed = 0;
        for (int shift = 0; shift < 24; shift += 8) {
          const float level = mix(static_cast<float>(palette->outline >> shift & 255),
                                  static_cast<float>(colour >> shift & 255), fill);
          mixed |= static_cast<unsigned>(nearest_int(level)) << shift;
        }
        ink.put(x, y, larger(fill, 0.6F * Ink::coverage(gap, outer)), mixed);
      }
    }
  }
};

}  // namespace flowtrack::kernels
