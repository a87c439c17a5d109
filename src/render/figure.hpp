// Lines and text on a white page, as SVG or as pixels.
#pragma once

#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "device/picture.hpp"

namespace flowtrack {

struct Figure {
  /// 0xRRGGBB.
  using Colour = unsigned;

  struct Line {
    std::vector<cv::Point2d> points;
    Colour colour = 0;
    double width = 1;
  };
  struct Text {
    enum class Anchor : std::uint8_t { start, middle, end };
    std::string text;   ///< UTF-8
    cv::Point2d place;  ///< on the baseline
    Anchor anchor = Anchor::middle;
    double size = 12;
    bool reads_upwards = false;
  };

  cv::Size size;
  std::vector<Line> lines{};
  std::vector<Text> texts{};
};

std::string to_svg(const Figure& figure);
/// `rgb`, with two pixels to the figure's one.
Picture to_picture(const Figure& figure);

}  // namespace flowtrack
