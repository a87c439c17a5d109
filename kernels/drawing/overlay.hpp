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
  /// Motion is taken over so many frames, so that jitter cancels and colours do not flicker.
  static constexpr int kMotionFrames = 8;
  Trails trails;
  const Palette* palette;
  Ink ink;
  int segments;
  float reach;       ///< pixels from its point at which a trail has faded
  float radius;      ///< of a point, in pixels
  float full_speed;  ///< pixels a frame at the ramp's end
  Colouring colouring;
  bool trails_all;  ///< or not those that stand out

  [[nodiscard]] FT_INLINE int count() const { return trails.count * (segments + 1); }

  FT_INLINE void operator()(int item) const {
    const Mark& point = trails.marks[item % trails.count];
    const int piece = item / trails.count;
    if (piece >= point.length || (piece > 0 && point.stands_out && !trails_all)) return;
    const int frames = smaller(point.length - 1, kMotionFrames);
    const Vec2 motion = 1 / (full_speed * static_cast<float>(larger(frames, 1))) *
                        (point.position - trails.position(point.slot, frames));
    // What stands still recedes, unless it is the user's.
    const float presence = point.stands_out ? 1 : activity_of(motion);
    if (piece == 0) {
      const float size = point.stands_out ? 1.4F : mix(0.55F, 1, presence);
      return ink_point(point.position, size * radius, mix(0.5F, 1, presence),
                       colour_of(point, motion));
    }
    const Vec2 start = trails.position(point.slot, piece - 1);
    const float age = larger(static_cast<float>(piece - 1) / static_cast<float>(segments),
                             length(start - point.position) / reach);
    if (age >= 1 || presence == 0) return;
    constexpr float kEdge = 2.5F;  // soft, because sharp lines are costly to encode
    ink.segment(start, trails.position(point.slot, piece), radius * (0.45F - 0.3F * age),
                0.7F * presence * (1 - age), colour_of(point, motion), kEdge);
  }

 private:
  /// From 0 for jitter to 1. `motion` is in shares of the full speed.
  FT_INLINE static float activity_of(Vec2 motion) {
    constexpr float kStill = 0.006F;
    constexpr float kMoving = 0.025F;
    return clamp((length(motion) - kStill) / (kMoving - kStill), 0.0F, 1.0F);
  }

  [[nodiscard]] FT_INLINE unsigned colour_of(const Mark& point, Vec2 motion) const {
    if (colouring == Colouring::id) return palette->wheel[point.id_hue];
    if (colouring == Colouring::speed)
      return palette
          ->ramp[nearest_int(std::sqrt(smaller(length(motion), 1.0F)) * (Palette::kSize - 1))];
    const float activity = activity_of(motion);
    if (activity == 0) return palette->still;
    return mix_colours(
        palette->still,
        palette->wheel[nearest_int(turn_of(motion) * Palette::kSize) % Palette::kSize], activity);
  }

  FT_INLINE void ink_point(Vec2 centre, float size, float opacity, unsigned colour) const {
    const float outer = 1.35F * size;
    const int around = static_cast<int>(outer) + 1;
    for (int y = nearest_int(centre.y) - around; y <= nearest_int(centre.y) + around; ++y) {
      for (int x = nearest_int(centre.x) - around; x <= nearest_int(centre.x) + around; ++x) {
        const Vec2 gap = as_vec2(x, y) - centre;
        const float fill = Ink::coverage(gap, size);
        ink.put(x, y, opacity * larger(fill, 0.6F * Ink::coverage(gap, outer)),
                mix_colours(palette->outline, colour, fill));
      }
    }
  }
};

}  // namespace flowtrack::kernels
