#include "render/flow_painter.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "core/layout.hpp"
#include "render/colour.hpp"
#include "render/text.hpp"

namespace flowtrack {
namespace {

constexpr int kWheelRadius = 127;
constexpr int kWheelSide = 2 * kWheelRadius + 1;

/// Middlebury's wheel, which gives more room to the hues that the eye tells apart best.
Rgb wheel_colour(double turn) {
  // From red to yellow, and so on round.
  constexpr std::array<double, 6> kSteps{15, 6, 4, 11, 13, 6};
  double place = 55 * turn;
  int sixth = 0;
  for (; sixth < 5 && place > kSteps[sixth]; ++sixth) place -= kSteps[sixth];
  return hue((sixth + place / kSteps[sixth]) / 6);
}

cv::Mat plane_of(const Frame& canvas, int plane) {
  const Extent extent = plane_extent(canvas, plane);
  return {extent.rows, extent.row_bytes, CV_8U, writable(canvas, plane),
          static_cast<std::size_t>(canvas.strides[plane])};
}

/// The columns of a canvas from the even `left` on.
Frame part_of(Frame canvas, int left, int width) {
  canvas.width = width;
  canvas.planes = {canvas.planes[0] + left, canvas.planes[1] + left / 2,
                   canvas.planes[2] + left / 2};
  return canvas;
}

void copy_picture(const Frame& picture, const Frame& canvas) {
  for (int plane = 0; plane < (picture.format == PixelFormat::nv12 ? 1 : 3); ++plane) {
    copy_rows(writable(canvas, plane), canvas.strides[plane], picture.planes[plane],
              picture.strides[plane], plane_extent(picture, plane));
  }
  if (picture.format != PixelFormat::nv12) return;
  std::array chroma{plane_of(canvas, 1), plane_of(canvas, 2)};
  cv::split(cv::Mat{chroma[0].size(), CV_8UC2, writable(picture, 1),
                    static_cast<std::size_t>(picture.strides[1])},
            chroma.data());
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

float FlowScale::update(const FlowField& flow) {
  constexpr int kFramesBeforeFalling = 60;
  constexpr std::size_t kSamples = 4096;
  if (flow.empty()) return scale_;
  std::vector<float> speeds;
  const std::size_t step = flow.vectors.size() / kSamples | 1;
  for (std::size_t i = 0; i < flow.vectors.size(); i += step)
    speeds.push_back(std::hypot(flow.vectors[i].x, flow.vectors[i].y));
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
  return {.format = PixelFormat::yuv420,
          .width = view == FlowView::both ? 2 * picture.width + picture.width % 2 : picture.width,
          .height = picture.height,
          .colour = picture.colour};
}

FlowPainter::FlowPainter(const Frame& shape, FlowView view, double full_scale)
    : shape_{shape_of_view(shape, view)}, view_{view}, full_scale_{static_cast<float>(full_scale)} {
  for (int y = -kWheelRadius; y <= kWheelRadius; ++y) {
    for (int x = -kWheelRadius; x <= kWheelRadius; ++x) {
      const double turn = std::atan2(y, x) / (2 * CV_PI);
      const double saturation = std::min(std::hypot(x, y) / kWheelRadius, 1.0);
      wheel_.push_back(to_yuv(mix({1, 1, 1}, wheel_colour(turn < 0 ? turn + 1 : turn), saturation),
                              shape.colour));
    }
  }
}

void FlowPainter::paint(const FlowField& flow, const Frame& picture, const Frame& canvas) {
  if (view_ != FlowView::colour) {
    const Frame left = part_of(canvas, 0, picture.width);
    copy_picture(picture, left);
    if (!flow.empty()) paint_arrows(flow, left);
  }
  if (view_ != FlowView::arrows) {
    const Frame right = part_of(canvas, shape_.width - picture.width, picture.width);
    const float scale = full_scale_ > 0 ? full_scale_ : scale_.update(flow);
    paint_colours(flow, scale, right);
    paint_legend(scale, right);
  }
}

unsigned FlowPainter::colour_of(Vec2 vector, float scale) const {
  // Beyond full scale a vector keeps its direction.
  const float to_table = kWheelRadius / std::max({scale, std::abs(vector.x), std::abs(vector.y)});
  return wheel_[static_cast<int>(to_table * vector.y + kWheelRadius + 0.5F) * kWheelSide +
                static_cast<int>(to_table * vector.x + kWheelRadius + 0.5F)];
}

void FlowPainter::put(const Frame& canvas, int x, int y, Vec2 vector, float scale) const {
  const unsigned colour = colour_of(vector, scale);
  writable(canvas, 0)[y * canvas.strides[0] + x] = colour >> 16;
  if (x % 2 != 0 || y % 2 != 0) return;
  writable(canvas, 1)[y / 2 * canvas.strides[1] + x / 2] = colour >> 8;
  writable(canvas, 2)[y / 2 * canvas.strides[2] + x / 2] = colour;
}

void FlowPainter::paint_colours(const FlowField& flow, float scale, const Frame& canvas) const {
  cv::parallel_for_({0, flow.height}, [&](const cv::Range& rows) {
    for (int y = rows.start; y < rows.end; ++y) {
      for (int x = 0; x < flow.width; ++x)
        put(canvas, x, y, flow.empty() ? Vec2{} : flow.at(x, y), scale);
    }
  });
}

void FlowPainter::paint_legend(float scale, const Frame& canvas) const {
  const int radius = std::min(canvas.width, canvas.height) / 16;
  if (radius < 6) return;
  const cv::Point centre{radius * 5 / 4,
                         canvas.height - radius * 5 / 4 - std::max(canvas.height / 18, 18)};
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      if (std::hypot(x, y) > radius) continue;
      put(canvas, centre.x + x, centre.y + y, {static_cast<float>(x), static_cast<float>(y)},
          static_cast<float>(radius));
    }
  }
  cv::circle(plane_of(canvas, 0), centre, radius, cv::Scalar{40}, 1 + radius / 40, cv::LINE_AA);
  const std::string label = fmt::format("rim: {:g} px/frame", scale);
  draw_text(canvas, {&label, 1}, Corner::bottom_left);
}

/// At their true length, so the heads are on what has moved.
void FlowPainter::paint_arrows(const FlowField& flow, const Frame& canvas) const {
  constexpr int kShift = 4;  // fraction bits of OpenCV's coordinates
  const int pitch = std::max(std::max(flow.width, flow.height) / 56, 8);
  const int thickness = 1 + pitch / 28;
  cv::Mat ink = cv::Mat::zeros(flow.height, flow.width, CV_8U);
  for (int y = pitch / 2; y < flow.height; y += pitch) {
    for (int x = pitch / 2; x < flow.width; x += pitch) {
      const cv::Point2f motion{flow.at(x, y).x, flow.at(x, y).y};
      const cv::Point tail = cv::Point{x, y} * (1 << kShift);
      const double head = std::min(0.45, 0.2 * pitch / std::max(cv::norm(motion), 1.0));
      cv::arrowedLine(ink, tail, tail + cv::Point{motion * (1 << kShift)}, cv::Scalar{255},
                      thickness, cv::LINE_AA, kShift, head);
    }
  }
  const unsigned colour = to_yuv({1, 0.95, 0.2}, shape_.colour);
  for (int plane = 0; plane < 3; ++plane) {
    cv::Mat target = plane_of(canvas, plane);
    if (plane == 1) cv::resize(ink, ink, target.size(), 0, 0, cv::INTER_AREA);
    const cv::Mat level{target.size(), CV_8U, cv::Scalar(colour >> (16 - 8 * plane) & 255)};
    cv::add(target.mul(255 - ink, 1 / 255.0), level.mul(ink, 1 / 255.0), target);
  }
}

}  // namespace flowtrack
