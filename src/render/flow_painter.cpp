#include "render/flow_painter.hpp"

#include <fmt/format.h>

#include <numbers>
#include <utility>

#include "kernels/drawing/steps.hpp"
#include "render/colour.hpp"
#include "render/renderer.hpp"
#include "render/text.hpp"

namespace flowtrack {
namespace {

constexpr int kSamples = 4096;

/// Middlebury's wheel, which gives more room to the hues that the eye tells apart best.
Rgb wheel_colour(double turn) {
  // From red to yellow, and so on round.
  constexpr std::array<double, 6> kSteps{15, 6, 4, 11, 13, 6};
  double place = 55 * turn;
  int sixth = 0;
  for (; sixth < 5 && place > kSteps[sixth]; ++sixth) place -= kSteps[sixth];
  return hue((sixth + place / kSteps[sixth]) / 6);
}

std::vector<unsigned> make_wheel(ColourCoding coding) {
  constexpr int kRadius = kernels::FlowWheel::kRadius;
  std::vector<unsigned> wheel;
  for (int y = -kRadius; y <= kRadius; ++y) {
    for (int x = -kRadius; x <= kRadius; ++x) {
      const double turn = std::atan2(y, x) / (2 * std::numbers::pi);
      const double saturation = std::min(std::hypot(x, y) / kRadius, 1.0);
      wheel.push_back(
          to_yuv(mix({1, 1, 1}, wheel_colour(turn < 0 ? turn + 1 : turn), saturation), coding));
    }
  }
  return wheel;
}

/// The last columns of a canvas, which start at an even one.
Frame right_part(Frame canvas, int width) {
  const int left = std::exchange(canvas.width, width) - width;
  const int chroma = canvas.format == PixelFormat::nv12 ? left : left / 2;
  canvas.planes = {canvas.planes[0] + left, canvas.planes[1] + chroma, canvas.planes[2] + chroma};
  return canvas;
}

/// 0 if there is no room for one.
int legend_radius(const Frame& picture) {
  const int radius = std::min(picture.width, picture.height) / 16;
  return radius < 6 ? 0 : radius;
}

/// The least of 1, 2, 5, 10, 20, ... that is at least `value`.
float round_up(float value) {
  float decade = 1;
  while (10 * decade < value) decade *= 10;
  return decade * (value <= decade       ? 1.F
                   : value <= 2 * decade ? 2.F
                   : value <= 5 * decade ? 5.F
                                         : 10.F);
}

}  // namespace

float FlowScale::update(std::span<const Vec2> samples) {
  constexpr int kFramesBeforeFalling = 60;
  std::vector<float> speeds;
  for (const Vec2 vector : samples) speeds.push_back(std::hypot(vector.x, vector.y));
  const auto high = speeds.begin() + std::ssize(speeds) * 99 / 100;
  std::ranges::nth_element(speeds, high);

  frames_below_ = round_up(1.5F * *high) < scale_ ? frames_below_ + 1 : 0;
  if (*high > 1.25F * scale_) scale_ = round_up(*high);
  if (frames_below_ == kFramesBeforeFalling) {
    scale_ = round_up(scale_ / 2.6F);
    frames_below_ = 0;
  }
  return scale_;
}

Frame shape_of_view(const Frame& picture, FlowView view) {
  return {.format = view == FlowView::colour ? PixelFormat::yuv420 : picture.format,
          .width = view == FlowView::both ? 2 * picture.width + picture.width % 2 : picture.width,
          .height = picture.height,
          .colour = picture.colour};
}

FlowPainter::FlowPainter(Device& device, const Frame& shape, const FlowViewOptions& options)
    : device_{device},
      options_{options},
      ink_{device.memory.allocate<unsigned>(
          options.view == FlowView::colour ? 0 : std::size_t{1} * shape.width * shape.height)},
      samples_{device.host_memory.allocate<Vec2>(std::size_t{2} * kSamples)} {
  const std::vector<unsigned> wheel = make_wheel(shape.colour);
  wheel_ = device.memory.allocate<unsigned>(wheel.size());
  stream_->copy(wheel_.data(), wheel.data(), wheel.size());
  stream_->finish();
}

void FlowPainter::paint(Picture& target, const kernels::Vec2* flow, const Frame& picture) {
  const Frame shape = shape_of_view(picture, options_.view);
  const Frame& result = target.reshape(shape, device_.host_memory);
  const Frame& canvas = device_.is_host() ? result : resident_.reshape(shape, device_.memory);
  const Vectors vectors{flow, picture.width, picture.height};
  const bool has_colours = options_.view != FlowView::arrows;
  const float scale = has_colours ? scale_for(vectors) : 0;
  if (has_colours) paint_colours(vectors, scale, right_part(canvas, picture.width));
  if (options_.view != FlowView::colour) paint_arrows(vectors, picture, canvas);
  copy_frame(result, canvas, *stream_);
  stream_->finish();
  const std::string label = fmt::format("rim: {:g} px/frame", scale);
  if (has_colours && legend_radius(picture) > 0)
    draw_text(right_part(result, picture.width), {&label, 1}, Corner::bottom_left);
}

float FlowPainter::scale_for(Vectors flow) {
  if (options_.full_scale > 0) return static_cast<float>(options_.full_scale);
  if (flow.values == nullptr) return 1;
  constexpr int kBytes = sizeof(Vec2);
  const int step = flow.size() / kSamples | 1;
  const int count = kernels::divide_up(flow.size(), step);
  stream_->copy_rows(reinterpret_cast<std::uint8_t*>(samples_.data()), kBytes,
                     reinterpret_cast<const std::uint8_t*>(flow.values), step * kBytes,
                     {kBytes, count});
  stream_->finish();
  return scale_.update({samples_.data(), samples_.data() + count});
}

void FlowPainter::paint_colours(Vectors flow, float scale, const Frame& canvas) {
  const int radius = legend_radius(canvas);
  const kernels::Vec2 centre = kernels::as_vec2(
      radius * 5 / 4, canvas.height - radius * 5 / 4 - std::max(canvas.height / 18, 18));
  stream_->run(kernels::PaintFlow{
      flow, {wheel_.data()}, scale, centre, static_cast<float>(radius), as_yuv(canvas)});
}

void FlowPainter::paint_arrows(Vectors flow, const Frame& picture, const Frame& canvas) {
  Frame left = canvas;
  left.width = picture.width;
  copy_frame(left, picture, *stream_);
  if (flow.values == nullptr) return;
  const int pitch = std::max(std::max(flow.width, flow.height) / 56, 8);
  stream_->run(kernels::InkArrows{
      flow, {ink_.data(), flow.width, flow.height}, pitch, to_yuv({1, 0.95, 0.2}, canvas.colour)});
  stream_->run(kernels::BlendInk{ink_.data(), as_yuv(left)});
}

}  // namespace flowtrack
