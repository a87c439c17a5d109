#pragma once

#include "media/handles.hpp"
#include "media/tiff/stack_layout.hpp"
#include "media/tiff/tiff_file.hpp"

namespace flowtrack::media {

/// A TIFF as a series of frames.
class TiffStack {
 public:
  explicit TiffStack(const std::filesystem::path& file);

  [[nodiscard]] std::int64_t frames() const;
  [[nodiscard]] const StackLayout& layout() const { return layout_; }
  [[nodiscard]] const std::string& damage() const { return file_.damage(); }

  /// As TiffFile::read; of several pages, the brightest of each sample.
  cv::Mat read(std::int64_t frame);

 private:
  TiffFile file_;
  StackLayout layout_;
};

/// One mapping of floats to 16 bits for a whole series, so that its brightness does not flicker.
class FloatScale {
 public:
  /// Widens it to hold this picture too.
  void include(const cv::Mat& picture);
  /// What is not a number becomes black.
  [[nodiscard]] cv::Mat apply(const cv::Mat& picture) const;

 private:
  double low_ = INFINITY;
  double high_ = -INFINITY;
};

/// From 8 or 16 bits.
FramePtr to_frame(const cv::Mat& picture);

}  // namespace flowtrack::media
