#include "media/mask_levels.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "media/filter_graph.hpp"

namespace flowtrack::media {
namespace {

const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

bool has_alpha(const AVFrame& frame) {
  return (layout_of(frame).flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
}

std::vector<std::uint32_t> samples_of(const AVFrame& frame, int component, int y) {
  std::array<const std::uint8_t*, 4> planes{frame.data[0], frame.data[1], frame.data[2],
                                            frame.data[3]};
  std::vector<std::uint32_t> samples(frame.width);
  av_read_image_line2(samples.data(), planes.data(), frame.linesize, &layout_of(frame), 0, y,
                      component, frame.width, 0, sizeof(std::uint32_t));
  return samples;
}

/// Not by FFmpeg's conversions, which make a deep black 1 and a deep 1 black.
FramePtr brightest_samples(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  const bool is_rgb = (layout.flags & AV_PIX_FMT_FLAG_RGB) != 0;
  const bool is_limited =
      !is_rgb && layout.nb_components >= 3 && frame.color_range != AVCOL_RANGE_JPEG;
  const std::int64_t step = std::int64_t{1} << (layout.comp[0].depth - 8);
  const std::int64_t black = is_limited ? 16 * step : 0;
  FramePtr gray = make_frame(AV_PIX_FMT_GRAY8, frame.width, frame.height);
  check(av_frame_copy_props(gray.get(), &frame), "cannot copy a frame");
  for (int y = 0; y < frame.height; ++y) {
    std::vector<std::uint32_t> brightest = samples_of(frame, 0, y);
    for (int colour = 1; is_rgb && colour < 3; ++colour) {
      std::ranges::transform(brightest, samples_of(frame, colour, y), brightest.begin(),
                             std::ranges::max);
    }
    const auto alpha =
        has_alpha(frame) ? samples_of(frame, layout.nb_components - 1, y) : brightest;
    std::ranges::transform(brightest, alpha, gray->data[0] + std::ptrdiff_t{y} * gray->linesize[0],
                           [&](std::int64_t level, std::uint32_t opacity) {
                             const std::int64_t rounded_up = (level - black + step - 1) / step;
                             return opacity > 0 ? std::clamp<std::int64_t>(rounded_up, 0, 255) : 0;
                           });
  }
  return gray;
}

}  // namespace

FramePtr flatten_mask(FramePtr frame) {
  if (layout_of(*frame).comp[0].depth > 8) return brightest_samples(*frame);
  if (!has_alpha(*frame)) return frame;
  FilterGraph graph{*frame, {1, 1}, "format=rgba"};  // it may have a palette
  graph.push(std::move(frame));
  return brightest_samples(*own(graph.pull({1, 1}).release()));
}

FramePtr opacity_of(FramePtr frame) {
  FilterGraph graph{*frame, {1, 1}, "format=rgba,alphaextract"};
  graph.push(std::move(frame));
  frame = own(graph.pull({1, 1}).release());
  frame->color_range = AVCOL_RANGE_JPEG;
  return frame;
}

}  // namespace flowtrack::media
