#include "media/levels.hpp"

#include <algorithm>
#include <utility>

#include "kernels/image/steps.hpp"

namespace flowtrack::media {
namespace {

constexpr int kWhite = kernels::kDeepWhite;

}  // namespace

Levels::Levels(int source_bits, bool gray, bool graded, bool full_range)
    : least_span_{64 << (16 - source_bits)},  // any more gain would only show the steps
      gray_{gray},
      stretches_picture_{gray || !graded},
      levels_{full_range ? Span{0, 255} : Span{16, 235}},
      nominal_{full_range ? Span{0, kWhite} : Span{16 << 8, 235 << 8}},
      window_{nominal_} {}

Levels::Narrowed Levels::narrow(const Frame& deep, int spare_bits, Workspace& workspace) {
  const LevelRange used = measure_levels({as_plane(deep), spare_bits}, workspace);
  const Span before = window_;
  adapt(used);
  if (!gray_ && used.whole.high > kWhite / 4) stretches_picture_ = false;

  const auto through = [&](Span window, const Frame& from) {
    Picture narrow = workspace.pictures.take(from);
    for (int plane = 0; plane < 3 && plane_extent(from, plane).rows > 0; ++plane) {
      kernels::Plane to = as_plane(narrow.frame(), plane);
      to.width = plane_extent(from, plane).row_bytes;
      const float slope = plane > 0 && gray_ ? 0 : gain(window);
      const auto [fixed, level] =
          plane == 0 ? std::pair{window.low, levels_.low} : std::pair{1 << 15, 128};
      workspace.stream->run(
          kernels::Narrow{{as_plane(from, plane), spare_bits},
                          to,
                          slope,
                          static_cast<float>(level) + 0.5F - slope * static_cast<float>(fixed)});
    }
    return narrow;
  };
  const Span shown = stretches_picture_ ? window_ : nominal_;
  Narrowed result{through(shown, deep)};
  if (shown != window_) result.luma = through(window_, without_chroma(deep));
  if (std::exchange(started_, true) && window_ != before && before.holds(used.typical))
    result.luma_as_before = through(before, without_chroma(deep));
  return result;
}

float Levels::gain(Span span) const {
  return static_cast<float>(levels_.size()) / static_cast<float>(span.size());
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
