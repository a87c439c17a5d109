#pragma once

#include <span>
#include <string>

#include <opencv2/core.hpp>
#include "flowtrack/frame.hpp"

namespace flowtrack {

enum class Corner : std::uint8_t { top_left, bottom_left };

/// Writes lines of ASCII on a darkened box in a corner of a YUV host picture, sized to the picture.
void draw_text(const Frame& canvas, std::span<const std::string> lines, Corner corner);

/// Bytes that are not UTF-8 are left out. A letter that `charset` lacks becomes its like, as "µm"
/// does "um", or else a question mark.
std::string transcoded(std::string utf8, const std::string& charset);
/// OpenCV has no other letters.
inline std::string as_ascii(const std::string& utf8) { return transcoded(utf8, "ASCII"); }

/// Letters of one size.
struct Font {
  /// The size that suits a picture.
  static Font for_picture(const Frame& picture);

  [[nodiscard]] int width_of(const std::string& ascii) const;
  /// `start` is on the baseline.
  void write(cv::Mat& canvas, const std::string& ascii, cv::Point start,
             const cv::Scalar& colour) const;

  int line_height = 0;  ///< pixels; capitals have six tenths of it
};

}  // namespace flowtrack
