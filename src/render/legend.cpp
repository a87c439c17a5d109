#include "render/legend.hpp"

#include <fmt/format.h>

#include <numbers>

#include "render/colour.hpp"
#include "render/renderer.hpp"
#include "render/text.hpp"

namespace flowtrack {
namespace {

const cv::Vec4d kGround{0, 0, 0, 150};

cv::Vec4d opaque(Rgb colour) { return 255 * cv::Vec4d{colour.red, colour.green, colour.blue, 1}; }

void write_centred(cv::Mat4b& canvas, const Font& font, const std::string& text, int middle,
                   int baseline) {
  font.write(canvas, text, {middle - font.width_of(text) / 2, baseline}, cv::Scalar::all(255));
}

/// Each direction's colour lies that way from the middle, which is that of standing still.
cv::Mat4b wheel(const Font& font) {
  const std::string title = "direction";
  const int side = font.width_of(title) + font.line_height / 2;
  cv::Mat4b canvas(side + font.line_height / 2, side, kGround);
  const double radius = 0.33 * side;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const cv::Point2d offset{x - 0.5 * side, y - 0.45 * side};
      const double distance = cv::norm(offset);
      const Rgb colour = mix(
          kStillColour, direction_colour(std::atan2(offset.y, offset.x) / (2 * std::numbers::pi)),
          std::clamp(2.5 * distance / radius - 0.5, 0.0, 1.0));
      canvas(y, x) = kGround + std::clamp(radius - distance, 0.0, 1.0) * (opaque(colour) - kGround);
    }
  }
  write_centred(canvas, font, title, side / 2, canvas.rows - font.line_height / 3);
  return canvas;
}

/// The colours follow the speed's square root, so the middle is a quarter.
cv::Mat4b ramp(const Font& font, float full_speed) {
  const int line = font.line_height;
  const int length = 8 * line;
  cv::Mat4b canvas(3 * line, length + 2 * line, kGround);
  for (int x = 0; x < length; ++x)
    canvas(cv::Rect{line + x, 5 * line / 4, 1, line / 2}) =
        opaque(speed_colour(static_cast<double>(x) / length));
  write_centred(canvas, font, "pixels a frame", canvas.cols / 2, 9 * line / 10);
  for (const double share : {0.0, 0.5, 1.0})
    write_centred(canvas, font, fmt::format("{:.0f}", share * share * full_speed),
                  line + cvRound(share * length), 27 * line / 10);
  return canvas;
}

}  // namespace

void Legend::draw(const Frame& canvas, Colouring colouring) {
  constexpr int kLeastSide = 240;
  if (colouring == Colouring::id || std::min(canvas.width, canvas.height) < kLeastSide) return;
  const Font font{std::max(3 * Font::for_picture(canvas).line_height / 4, 13)};
  if (!stickers_.contains(colouring))
    stickers_.try_emplace(
        colouring, colouring == Colouring::speed ? ramp(font, full_speed_for(canvas)) : wheel(font),
        canvas.colour);
  stickers_.at(colouring).put(canvas, {canvas.width, canvas.height});
}

}  // namespace flowtrack
