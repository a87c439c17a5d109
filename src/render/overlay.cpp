#include "render/overlay.hpp"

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

kernels::Yuv as_yuv(const Canvas& canvas) {
  const Frame& shape = canvas.background;
  const auto plane = [&](int index, int halvings) {
    return kernels::Plane{canvas.planes[index], static_cast<int>(canvas.strides[index]),
                          (shape.width + halvings) >> halvings,
                          (shape.height + halvings) >> halvings};
  };
  if (shape.format == PixelFormat::yuv420) return {plane(0, 0), plane(1, 1), plane(2, 1), 1};
  kernels::Yuv yuv{plane(0, 0), plane(1, 1), plane(1, 1), 2};
  ++yuv.cr.origin;
  return yuv;
}

Overlay::Overlay(Device& device, int width, int height, int expected_points)
    : device_{device},
      width_{width},
      height_{height},
      fitting_radius_{fitting_radius(width, height, expected_points)},
      fitting_trail_{fitting_trail(expected_points)},
      ink_{device.memory.allocate<unsigned>(static_cast<std::size_t>(width) * height)} {}

void Overlay::draw(Stream& stream, const OverlayOptions& options,
                   std::span<const kernels::Point> table, const Canvas& canvas,
                   const Canvas* uploaded) {
  if (palette_.size() == 0) {
    const kernels::Palette palette = make_palette(canvas.background.colour);
    palette_ = device_.memory.allocate<kernels::Palette>(1);
    stream.copy(palette_.data(), &palette, 1);
    stream.finish();
  }
  ink(stream, options, table);

  if (device_.is_host()) {
    stream.await_pixels(canvas.background);
    copy_frame(stream, canvas, canvas.background);
    stream.run(kernels::BlendInk{ink_.data(), as_yuv(canvas)});
    return;
  }
  if (uploaded == nullptr) background_.upload(canvas.background, device_, stream);
  const Canvas& resident = uploaded != nullptr ? *uploaded : background_.canvas();
  stream.run(kernels::BlendInk{ink_.data(), as_yuv(resident)});
  copy_frame(stream, canvas, resident.background);
}

/// More rows keep the trails that there are; a greater length starts them afresh.
void Overlay::reserve_trails(Stream& stream, int rows, int kept) {
  auto history = device_.memory.allocate<kernels::Vec2>(static_cast<std::size_t>(rows) * kept);
  auto lengths = device_.memory.allocate<int>(rows);
  if (kept == trails_.kept) {
    stream.copy(history.data(), history_.data(), history_.size());
    stream.copy(lengths.data(), lengths_.data(), lengths_.size());
  }
  stream.finish();
  history_ = std::move(history);
  lengths_ = std::move(lengths);
  trails_ = {nullptr, rows, history_.data(), lengths_.data(), kept, trails_.newest};
}

void Overlay::ink(Stream& stream, const OverlayOptions& options,
                  std::span<const kernels::Point> table) {
  constexpr int kKeptForColour = 5;
  const int trail = options.trail >= 0 ? options.trail : fitting_trail_;
  const int kept = std::max({trail + 1, kKeptForColour, trails_.kept});
  if (kept > trails_.kept || std::ssize(table) > trails_.rows)
    reserve_trails(stream, static_cast<int>(table.size()), kept);
  trails_.points = table.data();
  trails_.newest = (trails_.newest + 1) % trails_.kept;
  stream.run(kernels::ExtendTrails{trails_});
  const float radius =
      options.point_size > 0 ? static_cast<float>(options.point_size) : fitting_radius_;
  const float full_speed = static_cast<float>(std::max(width_, height_)) / 50;
  stream.run(kernels::InkTrails{trails_, palette_.data(), ink_.data(), width_, height_, trail,
                                radius, full_speed,
                                static_cast<kernels::Colouring>(options.colour)});
}

}  // namespace flowtrack
