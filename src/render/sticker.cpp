#include "render/sticker.hpp"

#include <opencv2/imgproc.hpp>

#include "device/picture.hpp"
#include "kernels/image/pyramid.hpp"
#include "render/colour.hpp"

namespace flowtrack {
namespace {

void blend(const cv::Mat4b& from, int channel, const kernels::Plane& to, int step,
           cv::Point corner) {
  for (int y = 0; y < std::min(from.rows, to.height - corner.y); ++y) {
    for (int x = 0; x < std::min(from.cols, to.width - corner.x); ++x) {
      std::uint8_t& value = *to.at((corner.x + x) * step, corner.y + y);
      value = cv::saturate_cast<std::uint8_t>(from(y, x)[channel] +
                                              (value * (255 - from(y, x)[3]) + 127) / 255);
    }
  }
}

}  // namespace

cv::Matx44d yuv_from_rgb(ColourCoding coding) {
  constexpr std::array<Rgb, 3> kPrimaries{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  cv::Matx44d matrix = cv::Matx44d::eye();
  for (int row = 0; row < 3; ++row) {
    matrix(row, 3) = levels_of({}, coding)[row];
    for (int column = 0; column < 3; ++column)
      matrix(row, column) = levels_of(kPrimaries[column], coding)[row] - matrix(row, 3);
  }
  return matrix;
}

Sticker::Sticker(const cv::Mat4b& rgba, ColourCoding coding) {
  cv::Matx44d matrix = yuv_from_rgb(coding) * (1.0 / 255);
  matrix(3, 3) = 1;
  cv::transform(rgba, luma_, matrix);
  cv::copyMakeBorder(luma_, luma_, 0, rgba.rows % 2, 0, rgba.cols % 2, cv::BORDER_CONSTANT);
  cv::resize(luma_, chroma_, luma_.size() / 2, 0, 0, cv::INTER_AREA);
}

void Sticker::put(const Frame& canvas, cv::Point top_left) const {
  const cv::Point half{std::max(std::min(top_left.x, canvas.width - luma_.cols), 0) / 2,
                       std::max(std::min(top_left.y, canvas.height - luma_.rows), 0) / 2};
  const kernels::Yuv yuv = as_yuv(canvas);
  blend(luma_, 0, yuv.luma, 1, 2 * half);
  blend(chroma_, 1, yuv.cb, yuv.chroma_step, half);
  blend(chroma_, 2, yuv.cr, yuv.chroma_step, half);
}

}  // namespace flowtrack
