// Points and their trails, drawn on a 4:2:0 picture.
//
// Shapes are first inked into a plane of words, where the most opaque one wins each pixel, and then
// blended once. So the picture is the same in whatever order they are drawn.
#pragma once

#include "kernels/image/pyramid.hpp"

namespace flowtrack::kernels {

enum class Colouring : std::uint8_t { direction, speed, id };

/// Colours as Y << 16 | Cb << 8 | Cr. Ink adds an opacity in the top byte.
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
  unsigned* ink;
  int width;
  int height;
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
    ink_segment(trails.position(point.slot, piece - 1), trails.position(point.slot, piece),
                radius * (0.15F + 0.3F * freshness), 0.7F * freshness, colour_of(point));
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

  FT_INLINE void put(int x, int y, float opacity, unsigned colour) const {
    if (opacity <= 0 || x < 0 || y < 0 || x >= width || y >= height) return;
    atomic_max(ink[y * width + x],
               static_cast<unsigned>(nearest_int(255 * opacity)) << 24 | colour);
  }

  /// The share of a pixel that lies within `reach` of a shape's middle, if its edge is `edge`
  /// pixels wide.
  FT_INLINE static float coverage(Vec2 gap, float reach, float edge = 1) {
    return clamp((reach - std::sqrt(dot(gap, gap))) / edge + 0.5F, 0.0F, smaller(1.0F, 2 * reach));
  }

  FT_INLINE void ink_point(Vec2 centre, float size, unsigned colour) const {
    const float outer = 1.35F * size;
    const int reach = static_cast<int>(outer) + 1;
    for (int y = nearest_int(centre.y) - reach; y <= nearest_int(centre.y) + reach; ++y) {
      for (int x = nearest_int(centre.x) - reach; x <= nearest_int(centre.x) + reach; ++x) {
        const Vec2 gap = Vec2{static_cast<float>(x), static_cast<float>(y)} - centre;
        const float fill = coverage(gap, size);
        unsigned mixed = 0;
        for (int shift = 0; shift < 24; shift += 8) {
          const float level = mix(static_cast<float>(palette->outline >> shift & 255),
                                  static_cast<float>(colour >> shift & 255), fill);
          mixed |= static_cast<unsigned>(nearest_int(level)) << shift;
        }
        put(x, y, larger(fill, 0.6F * coverage(gap, outer)), mixed);
      }
    }
  }

  /// Walks the longer axis, so that the work grows with a segment's length and not its box.
  FT_INLINE void ink_segment(Vec2 from, Vec2 to, float half_width, float opacity,
                             unsigned colour) const {
    constexpr float kEdge = 2.5F;  // soft, because sharp lines are costly to encode
    const bool steep = std::abs(to.y - from.y) > std::abs(to.x - from.x);
    const Vec2 start = steep ? Vec2{from.y, from.x} : from;
    const Vec2 span = (steep ? Vec2{to.y, to.x} : to) - start;
    if (within(span, {}, 0.05F)) return;
    const int reach = static_cast<int>(1.5F * (half_width + kEdge / 2) + 0.5F);
    const int last = nearest_int(start.x + larger(span.x, 0.0F)) + reach;
    for (int u = nearest_int(start.x + smaller(span.x, 0.0F)) - reach; u <= last; ++u) {
      const float along = clamp((static_cast<float>(u) - start.x) / span.x, 0.0F, 1.0F);
      const int middle = nearest_int(start.y + along * span.y);
      for (int v = middle - reach; v <= middle + reach; ++v) {
        const Vec2 offset = Vec2{static_cast<float>(u), static_cast<float>(v)} - start;
        const Vec2 gap = offset - clamp(dot(offset, span) / dot(span, span), 0.0F, 1.0F) * span;
        put(steep ? v : u, steep ? u : v, opacity * coverage(gap, half_width, kEdge), colour);
      }
    }
  }
};

/// Planar or interleaved 4:2:0 in device memory. Chroma samples are `chroma_step` bytes apart.
struct Yuv {
  Plane luma;
  Plane cb;
  Plane cr;
  int chroma_step = 1;
};

/// One item per chroma sample, with its four luma pixels. It wipes the ink for the next frame.
struct BlendInk {
  unsigned* ink;
  Yuv picture;

  [[nodiscard]] FT_INLINE int count() const { return picture.cb.width * picture.cb.height; }

  FT_INLINE void operator()(int item) const {
    const int column = item % picture.cb.width;
    const int row = item / picture.cb.width;
    unsigned cover = 0;
    unsigned cb = 0;
    unsigned cr = 0;
    for (int y = 2 * row; y < smaller(2 * row + 2, picture.luma.height); ++y) {
      for (int x = 2 * column; x < smaller(2 * column + 2, picture.luma.width); ++x) {
        const unsigned word = ink[y * picture.luma.width + x];
        if (word == 0) continue;
        ink[y * picture.luma.width + x] = 0;
        const unsigned opacity = word >> 24;
        blend(*picture.luma.at(x, y), opacity * (word >> 16 & 255), opacity, 255);
        cover += opacity;
        cb += opacity * (word >> 8 & 255);
        cr += opacity * (word & 255);
      }
    }
    if (cover == 0) return;
    // Half covered counts as fully, or a thin line would lose its colour to its background.
    const unsigned whole = larger(cover, 2 * 255U);
    blend(*picture.cb.at(column * picture.chroma_step, row), cb, cover, whole);
    blend(*picture.cr.at(column * picture.chroma_step, row), cr, cover, whole);
  }

 private:
  FT_INLINE static void blend(std::uint8_t& value, unsigned weighted, unsigned cover,
                              unsigned whole) {
    value = static_cast<std::uint8_t>((value * (whole - cover) + weighted + whole / 2) / whole);
  }
};

}  // namespace flowtrack::kernels
