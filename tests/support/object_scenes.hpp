// A coloured thing that moves over a background, in known ways.
#pragma once

#include "device/picture.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {

/// 256x192.
struct ObjectScene {
  std::function<Corners(int frame)> corners;
  bool is_round = false;
  /// Pixels by which it ripples, differently in every frame.
  double ripple = 0;
  /// What passes in front of it, if anything.
  std::function<cv::Rect(int frame)> cover{};

  /// `yuv420`, with the time of 30 frames a second.
  [[nodiscard]] Picture frame(int number) const;
  /// As YUV4MPEG.
  [[nodiscard]] std::string video(int frames) const;
};

double furthest_corner(const Corners& a, const Corners& b);
/// Of two boxes: their intersection over their union.
double overlap(const Corners& a, const Corners& b);

}  // namespace flowtrack::test
