// Gray, blur, pyramid and corners: against OpenCV for meaning, against the reference for bits.

#include <gmock/gmock.h>

#include "kernels/image/corners.hpp"
#include "support/backends.hpp"
#include "support/scenes.hpp"
#include "tracking/frame_ring.hpp"

namespace flowtrack::test {
namespace {

using kernels::kBorder;

const std::vector<cv::Size> kSizes{{1, 1},    {3, 5},    {16, 16},   {17, 31},  {128, 64},
                                   {129, 65}, {132, 70}, {388, 130}, {515, 203}};

/// A picture's pyramid on one device.
class Built {
 public:
  Built(const std::string& device, const Frame& frame, int levels, double blur)
      : device_{make_device(device, 3)}, ring_{*device_, frame.width, frame.height, blur} {
    ring_.require(levels);
    ring_.build(0, ring_.upload(0, frame, false, *stream_), *stream_);
  }

  /// With its border.
  cv::Mat level(int index) {
    const kernels::Plane& plane = ring_.pyramid(0).level[index];
    cv::Mat copy(plane.height + 2 * kBorder, plane.width + 2 * kBorder, CV_8U);
    stream_->copy_rows(copy.data, copy.cols, plane.at(-kBorder, -kBorder), plane.stride,
                       {copy.cols, copy.rows});
    stream_->finish();
    return copy;
  }

  std::vector<kernels::Key> corners(int cell, const cv::Mat& mask = {}) {
    const kernels::Plane& plane = ring_.pyramid(0).level[0];
    const kernels::Grid grid{cell, kernels::divide_up(plane.width, cell),
                             kernels::divide_up(plane.height, cell)};
    const auto best = device_->memory.allocate<kernels::Key>(grid.size());
    Picture uploaded;
    if (!mask.empty()) uploaded.assign(as_frame(mask), device_->memory, *stream_);
    stream_->find_corners({plane, as_plane(uploaded.frame()), 1, grid, best.data()});
    std::vector<kernels::Key> keys(best.size());
    stream_->copy(keys.data(), best.data(), keys.size());
    stream_->finish();
    return keys;
  }

 private:
  std::unique_ptr<Device> device_;
  FrameRing ring_;
  std::unique_ptr<Stream> stream_ = device_->make_stream();
};

cv::Mat with_border(const cv::Mat& picture) {
  cv::Mat bordered;
  cv::copyMakeBorder(picture, bordered, kBorder, kBorder, kBorder, kBorder, cv::BORDER_REPLICATE);
  return bordered;
}

cv::Mat colour_noise(cv::Size size) {
  cv::Mat picture{size, CV_8UC3};
  cv::RNG{5}.fill(picture, cv::RNG::UNIFORM, 0, 256);
  return picture;
}

TEST(ReferenceKernels, MakeGrayAsOpenCvDoes) {
  const cv::Mat colour = colour_noise({50, 40});
  for (const auto& [format, code] :
       {std::pair{PixelFormat::bgr, cv::COLOR_BGR2GRAY}, {PixelFormat::rgb, cv::COLOR_RGB2GRAY}}) {
    Frame frame = as_frame(colour);
    frame.format = format;
    cv::Mat expected;
    cv::cvtColor(colour, expected, code);
    EXPECT_LE(cv::norm(Built{"scalar", frame, 1, 0}.level(0), with_border(expected), cv::NORM_INF),
              1);
  }
}

TEST(ReferenceKernels, BlurAndHalveAsOpenCvDoes) {
  const cv::Mat picture = texture({101, 67}, 1);
  cv::Mat expected;
  cv::GaussianBlur(picture, expected, {5, 5}, 0.9, 0.9, cv::BORDER_REPLICATE);
  EXPECT_LE(cv::norm(Built{"scalar", as_frame(picture), 1, 0.9}.level(0), with_border(expected),
                     cv::NORM_INF),
            1);
  cv::pyrDown(picture, expected, {}, cv::BORDER_REPLICATE);
  EXPECT_EQ(cv::norm(Built{"scalar", as_frame(picture), 2, 0}.level(1), with_border(expected),
                     cv::NORM_INF),
            0);
}

TEST(ReferenceKernels, FindOpenCvsBestCornerInEachCell) {
  const cv::Mat picture = texture({96, 96}, 2);
  cv::Mat scores;
  cv::cornerMinEigenVal(picture, scores, kernels::kCornerSide);
  cv::Point expected;
  cv::minMaxLoc(scores(cv::Rect{32, 32, 32, 32}), nullptr, nullptr, nullptr, &expected);
  const kernels::Vec2 found =
      kernels::corner_position(Built{"scalar", as_frame(picture), 1, 0}.corners(32)[4]);
  EXPECT_EQ(cv::Point(cv::Point2f{found.x, found.y}), expected + cv::Point(32, 32));
}

using PictureKernels = OnFastDevice;
FT_RUN_ON(PictureKernels, fast_devices());

TEST_P(PictureKernels, BuildTheReferencesPyramid) {
  constexpr int kLevels = 6;
  for (const cv::Size size : kSizes) {
    std::vector<cv::Mat> pictures = extreme_pictures(size, size.width);
    pictures.push_back(colour_noise(size));
    pictures.push_back(colour_noise(size + cv::Size{3, 0}).colRange(1, size.width + 1));
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      for (const double blur : {0.0, i % 2 == 0 ? 0.7 : 1.5}) {
        Frame frame = as_frame(pictures[i]);
        if (i + 1 == pictures.size()) frame.format = PixelFormat::rgb;
        Built reference{"scalar", frame, kLevels, blur};
        Built fast{GetParam(), frame, kLevels, blur};
        for (int level = 0; level < kLevels; ++level) {
          ASSERT_EQ(cv::norm(fast.level(level), reference.level(level), cv::NORM_INF), 0)
              << size << ", picture " << i << ", blur " << blur << ", level " << level;
        }
      }
    }
  }
}

TEST_P(PictureKernels, FindTheReferencesCorners) {
  for (const cv::Size size : kSizes) {
    const cv::Mat mask = texture({600, 300}, 3)(cv::Rect{{}, size}) > 128;
    for (const cv::Mat& picture : extreme_pictures(size, size.height)) {
      Built reference{"scalar", as_frame(picture), 1, 0};
      Built fast{GetParam(), as_frame(picture), 1, 0};
      ASSERT_EQ(fast.corners(2), reference.corners(2)) << size;
      ASSERT_EQ(fast.corners(7, mask), reference.corners(7, mask)) << size;
      ASSERT_EQ(fast.corners(50), reference.corners(50)) << size;
    }
  }
}

}  // namespace
}  // namespace flowtrack::test
