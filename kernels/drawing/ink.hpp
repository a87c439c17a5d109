// Shapes, drawn on a 4:2:0 picture.
//
// They are first inked into a plane of words, where the most opaque one wins each pixel, and then
// blended once. So the picture is the same in whatever order they are drawn.
#pragma once

#include "kernels/image/pyramid.hpp"

namespace flowtrack::kernels {

/// A word is an opacity above a colour, which is Y << 16 | Cb << 8 | Cr.
struct Ink {
  unsigned* words;
  int width;
  int height;

  FT_INLINE void put(int x, int y, float opacity, unsigned colour) const {
    if (opacity <= 0 || x < 0 || y < 0 || x >= width || y >= height) return;
    atomic_max(words[y * width + x],
               static_cast<unsigned>(nearest_int(255 * opacity)) << 24 | colour);
  }

  /// The share of a pixel that lies within `reach` of a shape's middle, if its edge is `edge`
  /// pixels wide.
  FT_INLINE static float coverage(Vec2 gap, float reach, float edge = 1) {
    return clamp((reach - std::sqrt(dot(gap, gap))) / edge + 0.5F, 0.0F, smaller(1.0F, 2 * reach));
  }

  /// Walks the longer axis, so that the work grows with a segment's length and not its box.
  FT_INLINE void segment(Vec2 from, Vec2 to, float half_width, float opacity, unsigned colour,
                         float edge) const {
    const bool steep = std::abs(to.y - from.y) > std::abs(to.x - from.x);
    const Vec2 start = steep ? Vec2{from.y, from.x} : from;
    const Vec2 span = (steep ? Vec2{to.y, to.x} : to) - start;
    if (within(span, {}, 0.05F)) return;
    const float per_span = 1 / dot(span, span);
    const int reach = static_cast<int>(1.5F * (half_width + edge / 2) + 0.5F);
    const int last = nearest_int(start.x + larger(span.x, 0.0F)) + reach;
    for (int u = nearest_int(start.x + smaller(span.x, 0.0F)) - reach; u <= last; ++u) {
      const float along = clamp((static_cast<float>(u) - start.x) / span.x, 0.0F, 1.0F);
      const int middle = nearest_int(start.y + along * span.y);
      for (int v = middle - reach; v <= middle + reach; ++v) {
        const Vec2 offset = Vec2{static_cast<float>(u), static_cast<float>(v)} - start;
        const Vec2 gap = offset - clamp(dot(offset, span) * per_span, 0.0F, 1.0F) * span;
        if (!within(gap, {}, half_width + edge / 2)) continue;
        put(steep ? v : u, steep ? u : v, opacity * coverage(gap, half_width, edge), colour);
      }
    }
  }
};

/// A short straight line.
struct Stroke {
  Vec2 from;
  Vec2 to;
  float half_width = 1;
  float opacity = 1;
  unsigned colour = 0;
};

struct InkStrokes {
  const Stroke* strokes;
  int size;
  Ink ink;

  [[nodiscard]] FT_INLINE int count() const { return size; }

  FT_INLINE void operator()(int item) const {
    const Stroke& stroke = strokes[item];
    ink.segment(stroke.from, stroke.to, stroke.half_width, stroke.opacity, stroke.colour, 1.2F);
  }
};

/// A share of the way from one of Ink's colours to another.
FT_INLINE unsigned mix_colours(unsigned a, unsigned b, float share_of_b) {
  unsigned mixed = 0;
  for (int shift = 0; shift < 24; shift += 8) {
    const float level =
        mix(static_cast<float>(a >> shift & 255), static_cast<float>(b >> shift & 255), share_of_b);
    mixed |= static_cast<unsigned>(nearest_int(level)) << shift;
  }
  return mixed;
}

/// One item per run of chroma samples, with their luma pixels. It wipes the ink for the next frame.
struct BlendInk {
  static constexpr int kRun = 8;
  unsigned* ink;
  Yuv picture;

  [[nodiscard]] FT_INLINE int runs() const { return divide_up(picture.cb.width, kRun); }
  [[nodiscard]] FT_INLINE int count() const { return runs() * picture.cb.height; }

  FT_INLINE void operator()(int item) const {
    const int first = item % runs() * kRun;
    const int row = item / runs();
    if (is_blank(2 * first, 2 * row)) return;
    for (int column = first; column < smaller(first + kRun, picture.cb.width); ++column)
      blend_sample(column, row);
  }

 private:
  /// Most of a picture is. At the edges it does not look.
  [[nodiscard]] FT_INLINE bool is_blank(int x, int y) const {
    const int width = picture.luma.width;
    if (x + 2 * kRun > width || y + 2 > picture.luma.height) return false;
    const unsigned* words = ink + (y * width + x);
    unsigned any = 0;
    FT_VECTOR_LOOP
    for (int i = 0; i < 2 * kRun; ++i) any |= words[i] | words[width + i];
    return any == 0;
  }

  FT_INLINE void blend_sample(int column, int row) const {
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

  FT_INLINE static void blend(std::uint8_t& value, unsigned weighted, unsigned cover,
                              unsigned whole) {
    value = static_cast<std::uint8_t>((value * (whole - cover) + weighted + whole / 2) / whole);
  }
};

}  // namespace flowtrack::kernels
