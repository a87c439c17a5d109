#include "render/renderer.hpp"

#include <algorithm>

#include "kernels/drawing/steps.hpp"
#include "render/colour.hpp"

namespace flowtrack {
namespace {

kernels::Palette make_palette(ColourCoding coding) {
  kernels::Palette palette{.still = to_yuv(kStillColour, coding), .outline = to_yuv({}, coding)};
  for (int i = 0; i < kernels::Palette::kSize; ++i) {
    const double share = static_cast<double>(i) / kernels::Palette::kSize;
    palette.wheel[i] = to_yuv(direction_colour(share), coding);
    palette.ramp[i] = to_yuv(speed_colour(share), coding);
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

float full_speed_for(const Frame& picture) {
  return static_cast<float>(std::max(picture.width, picture.height)) / 50;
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
                    const OverlayOptions& options, const Extras& extras) {
  finish();
  if (palette_.size() == 0) start(background, tracked);
  const Frame& canvas = device_.is_host() ? target : resident_.reshape(background, device_.memory);
  copy_frame(canvas, background, *stream_);
  if (extras.cover) extras.cover(canvas, *stream_);

  const int trail = options.trail >= 0 ? options.trail : fitting_trail(crowd_);
  const float radius = options.point_size > 0 ? static_cast<float>(options.point_size)
                                              : fitting_radius(canvas.width, canvas.height, crowd_);
  // Or a fast drive would be smothered.
  const float reach = options.trail >= 0 ? INFINITY : std::max(2 * full_speed_for(canvas), 48.0F);
  const kernels::Ink ink{ink_.data(), canvas.width, canvas.height};
  stream_->run(kernels::InkTrails{trails_.extend(tracked, trail, *stream_), palette_.data(), ink,
                                  trail, reach, radius, full_speed_for(canvas),
                                  static_cast<kernels::Colouring>(options.colour),
                                  !extras.traces_added_points});
  if (const std::size_t count = extras.strokes.size(); count > 0) {
    if (strokes_.size() < count) strokes_ = device_.memory.allocate<kernels::Stroke>(2 * count);
    stream_->copy(strokes_.data(), extras.strokes.data(), count);
    stream_->run(kernels::InkStrokes{strokes_.data(), static_cast<int>(count), ink});
  }
  stream_->run(kernels::BlendInk{ink_.data(), as_yuv(canvas)});
  copy_frame(target, canvas, *stream_);
}

}  // namespace flowtrack
