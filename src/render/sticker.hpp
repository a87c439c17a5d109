#pragma once

#include <opencv2/core.hpp>

#include "flowtrack/frame.hpp"

namespace flowtrack {

/// From red, green, blue and 1, each from 0 to 1, to Y, Cb, Cr and 1.
cv::Matx44d yuv_from_rgb(ColourCoding coding);

/// A small picture, such as a label, that the host puts on frame after frame.
class Sticker {
 public:
  /// `rgba` has its colours multiplied by its alpha, as drawing on a clear ground leaves them.
  Sticker(const cv::Mat4b& rgba, ColourCoding coding);

  /// On a YUV host picture. What would hang over its edge is moved in, as far as it fits.
  void put(const Frame& canvas, cv::Point top_left) const;
  [[nodiscard]] cv::Size size() const { return luma_.size(); }

 private:
  cv::Mat4b luma_;    ///< Y, Cb and Cr, each times the opacity, and that
  cv::Mat4b chroma_;  ///< the same at half the size
};

}  // namespace flowtrack
