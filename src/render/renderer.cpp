#include "render/renderer.hpp"

#include <algorithm>

#include "kernels/drawing/steps.hpp"
#include "render/colour.hpp"

namespace flowtrack {
namespace {

kernels::Palette make_palette(ColourCoding coding) {
  constexpr Rgb kWhite{1, 1, 1};
  constexpr std::array<Rgb, 5> kRamp{
      {{0.3, 0.5, 1}, {0.1, 0.9, 0.9}, {0.5, 1, 0.3}, {1, 0.85, 0.1}, {1, 0.2, 0.15}}};
  kernels::Palette palette{.still = to_yuv({0.75, 1, 0.85}, coding), .outline = to_yuv({}, coding)};
  for (int i = 0; i < kernels::Palette::kSize; ++i) {
    const double share = static_cast<double>(i) / kernels::Palette::kSize;
    // Some white, or blue would be too dark to see.
    palette.wheel[i] = to_yuv(mix(hue(share), kWhite, 0.22), coding);
    const double place = share * (kRamp.size() - 1);
    const auto stop = static_cast<std::size_t>(place);
    palette.ramp[i] = to_yuv(mix(kRamp[stop], kRamp[stop + 1], place - std::floor(place)), coding);
  }
  return palette;
}

/// Points grow with the picture, but never so far that they hide it.
float fitting_radius(int width, int height, int points) {
  const double side = std::sqrt(static_cast<double>(width) * height);
  return static_cast<float>(
      std::max(std::min(side / 330, 0.1 * side / std::sqrt(std::max(points, 1))), 0.9));
}

/// Many long trails would hide the picture, and take the encoder longer than the picture does.
int fitting_trail(int points) {
  constexpr int kSegmentsInAll = 10'000;
  return std::clamp(kSegmentsInAll / std::max(points, 1), 2, 20);
}

}  // namespace

kernels::Yuv as_yuv(const Frame& frame) {
  const bool planar = frame.format == PixelFormat::yuv420;
  kernels::Yuv yuv{as_plane(frame), as_plane(frame, 1), as_plane(frame, planar ? 2 : 1),
                   planar ? 1 : 2};
  if (!planar) ++yuv.cr.origin;
  return yuv;
}

Renderer::Renderer(Device& device, int detected_points)
    : device_{device}, crowd_{detected_points} {}

void Renderer::start(const Frame& shape, const TrackedFrame& first) {
  crowd_ += static_cast<int>(std::ranges::count(first.tracks, true, &Track::added));
  ink_ = device_.memory.allocate<unsigned>(static_cast<std::size_t>(shape.width) * shape.height);
  const kernels::Palette palette = make_palette(shape.colour);
  palette_ = device_.memory.allocate<kernels::Palette>(1);
  stream_->copy(palette_.data(), &palette, 1);
  stream_->finish();
}

void Renderer::draw(const Frame& target, const Frame& background, const TrackedFrame& tracked,
                    const OverlayOptions& options) {
  finish();
  if (palette_.size() == 0) start(background, tracked);
  const Frame& canvas = device_.is_host() ? target : resident_.reshape(background, device_.memory);
  copy_frame(canvas, background, *stream_);

  const int trail = options.trail >= 0 ? options.trail : fitting_trail(crowd_);
  const float radius = options.point_size > 0 ? static_cast<float>(options.point_size)
                                              : fitting_radius(canvas.width, canvas.height, crowd_);
  const float full_speed = static_cast<float>(std::max(canvas.width, canvas.height)) / 50;
  stream_->run(kernels::InkTrails{trails_.extend(tracked, trail, *stream_),
                                  palette_.data(),
                                  {ink_.data(), canvas.width, canvas.height},
                                  trail,
                                  radius,
                                  full_speed,
                                  static_cast<kernels::Colouring>(options.colour)});
  stream_->run(kernels::BlendInk{ink_.data(), as_yuv(canvas)});
  copy_frame(target, canvas, *stream_);
}

}  // namespace flowtrack
