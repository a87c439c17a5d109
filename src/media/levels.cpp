#include "media/levels.hpp"

#include <algorithm>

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

void Levels::binarise() {
  binary_ = true;
  window_ = nominal_ = {nominal_.low, nominal_.low + 1};
}

Levels::Narrowed Levels::narrow(const AVFrame& deep) {
  // A level counts only where two neighbours reach it, which leaves out hot and dead pixels.
  std::uint16_t low = kWhite;
  std::uint16_t high = 0;
  for (int y = 0; y < deep.height; ++y) {
    const std::uint16_t* row = row_of(deep, 0, y);
    for (int x = 1; x < deep.width; ++x) {
      low = std::min(low, std::max(row[x - 1], row[x]));
      high = std::max(high, std::min(row[x - 1], row[x]));
    }
  }
  if (!binary_) adapt({low, std::max(low, high)});
  if (!gray_ && high > kWhite / 4) stretches_picture_ = false;

  const auto gain = [&](Span span) {
    return static_cast<float>(levels_.high - levels_.low) /
           static_cast<float>(span.high - span.low);
  };
  const Span shown = stretches_picture_ ? window_ : nominal_;
  Narrowed result{make_frame(AV_PIX_FMT_YUV420P, deep.width, deep.height), nullptr};
  map_plane(deep, 0, shown.low, levels_.low, gain(shown), *result.picture);
  for (const int plane : {1, 2})
    map_plane(deep, plane, 1 << 15, 128, gray_ ? 0 : gain(shown), *result.picture);
  if (shown != window_) {
    result.luma = make_frame(AV_PIX_FMT_GRAY8, deep.width, deep.height);
    map_plane(deep, 0, window_.low, levels_.low, gain(window_), *result.luma);
  }
  return result;
}

/// The window moves only when it clips or has become far too wide, so brightness rarely jumps.
void Levels::adapt(Span used) {
  const int span = std::max(used.high - used.low, least_span_);
  const bool clips = window_ != nominal_ && (used.low < window_.low || used.high > window_.high);
  if (!clips && 3 * span > window_.high - window_.low) return;
  window_ = 3 * span > nominal_.high - nominal_.low
                ? nominal_
                : Span{used.low - span / 8, used.low + span + span / 4};
}

}  // namespace flowtrack::media
