#include "media/levels.hpp"

#include <algorithm>
#include <utility>

namespace flowtrack::media {
namespace {

constexpr int kWhite = 0xFFFF;

const std::uint16_t* row_of(const AVFrame& deep, int plane, int y) {
  return reinterpret_cast<const std::uint16_t*>(deep.data[plane] +
                                                std::ptrdiff_t{y} * deep.linesize[plane]);
}

/// Maps `from` to `to`, with the given slope.
void map_plane(const AVFrame& deep, int plane, int from, int to, float gain, AVFrame& narrow) {
  const int width = plane == 0 ? deep.width : (deep.width + 1) / 2;
  const int height = plane == 0 ? deep.height : (deep.height + 1) / 2;
  const float bias = static_cast<float>(to) + 0.5F - gain * static_cast<float>(from);
  for (int y = 0; y < height; ++y) {
    const std::uint16_t* in = row_of(deep, plane, y);
    std::uint8_t* out = narrow.data[plane] + std::ptrdiff_t{y} * narrow.linesize[plane];
    for (int x = 0; x < width; ++x) {
      out[x] = static_cast<std::uint8_t>(
          std::clamp(static_cast<int>(gain * static_cast<float>(in[x]) + bias), 0, 255));
    }
  }
}

}  // namespace

Levels::Levels(int source_bits, bool gray, bool graded, bool full_range)
    : least_span_{64 << (16 - source_bits)},  // any more gain would only show the steps
      gray_{gray},
      stretches_picture_{gray || !graded},
      levels_{full_range ? Span{0, 255} : Span{16, 235}},
      nominal_{full_range ? Span{0, kWhite} : Span{16 << 8, 235 << 8}},
      window_{nominal_} {}

Levels::Narrowed Levels::narrow(const AVFrame& deep) {
  const LevelRange used = measure_levels(deep);
  const Span before = window_;
  adapt(used);
  if (!gray_ && used.whole.high > kWhite / 4) stretches_picture_ = false;

  const Span shown = stretches_picture_ ? window_ : nominal_;
  Narrowed result{make_frame(AV_PIX_FMT_YUV420P, deep.width, deep.height)};
  map_plane(deep, 0, shown.low, levels_.low, gain(shown), *result.picture);
  for (const int plane : {1, 2})
    map_plane(deep, plane, 1 << 15, 128, gray_ ? 0 : gain(shown), *result.picture);
  if (shown != window_) result.luma = luma_through(window_, deep);
  if (std::exchange(started_, true) && window_ != before && before.holds(used.typical))
    result.luma_as_before = luma_through(before, deep);
  return result;
}

float Levels::gain(Span span) const {
  return static_cast<float>(levels_.size()) / static_cast<float>(span.size());
}

FramePtr Levels::luma_through(Span window, const AVFrame& deep) const {
  FramePtr luma = make_frame(AV_PIX_FMT_GRAY8, deep.width, deep.height);
  map_plane(deep, 0, window.low, levels_.low, gain(window), *luma);
  return luma;
}

/// The window moves only when it clips the scene or has become far too wide for it, so brightness
/// rarely jumps.
void Levels::adapt(const LevelRange& used) {
  const int scene_span = std::max(used.scene.size(), least_span_);
  const bool clips = window_ != nominal_ && !window_.holds(used.scene);
  if (!clips && 3 * scene_span > window_.size()) return;
  // Highlights are kept where that costs the scene at most half of its levels.
  const Span kept = used.whole.size() <= 2 * scene_span ? used.whole : used.scene;
  const int span = std::max(kept.size(), least_span_);
  window_ = 3 * scene_span > nominal_.size()
                ? nominal_
                : Span{kept.low - span / 8, kept.low + span + span / 4};
}

}  // namespace flowtrack::media
