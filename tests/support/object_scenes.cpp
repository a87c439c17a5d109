#include "support/object_scenes.hpp"

namespace flowtrack::test {
namespace {

const cv::Size kSize{256, 192};

/// BGR, with the texture's detail in `tint`.
cv::Mat tinted(int seed, cv::Size size, const cv::Scalar& tint) {
  cv::Mat colour;
  cv::cvtColor(texture(size, seed), colour, cv::COLOR_GRAY2BGR);
  return colour * 0.7 + tint;
}

cv::Mat rippled(const cv::Mat& picture, double ripple, int frame) {
  cv::Mat2f map(picture.size());
  map.forEach([&](cv::Vec2f& from, const int* at) {
    from = cv::Vec2d{at[1] + ripple * std::sin(at[0] / 9.0 + frame / 3.0),
                     at[0] + ripple * std::sin(at[1] / 11.0 - frame / 4.0)};
  });
  cv::Mat bent;
  cv::remap(picture, bent, map, {}, cv::INTER_LINEAR, cv::BORDER_REFLECT);
  return bent;
}

}  // namespace

Picture ObjectScene::frame(int number) const {
  cv::setNumThreads(1);  // TSan cannot see how OpenCV orders its own
  static const cv::Mat kGround = tinted(1, {512, 256}, {30, 70, 0});
  static const cv::Mat kThing = tinted(2, {96, 96}, {0, 0, 75});
  static const cv::Mat kCover = tinted(3, kSize, {75, 20, 20});
  cv::Mat bgr = kGround(cv::Rect{{number, 0}, kSize}).clone();

  const std::array<cv::Point2f, 4> from{{{-0.5, -0.5}, {95.5, -0.5}, {95.5, 95.5}, {-0.5, 95.5}}};
  std::array<cv::Point2f, 4> to;
  std::ranges::transform(corners(number), to.begin(), as_point);
  const cv::Mat map = cv::getPerspectiveTransform(from.data(), to.data());
  cv::Mat shape{kThing.size(), CV_8U, cv::Scalar::all(is_round ? 0 : 255)};
  cv::circle(shape, {48, 48}, 47, 255, cv::FILLED);
  cv::Mat thing;
  cv::warpPerspective(rippled(kThing, ripple, number), thing, map, kSize, cv::INTER_CUBIC,
                      cv::BORDER_REPLICATE);
  cv::warpPerspective(shape, shape, map, kSize, cv::INTER_NEAREST);
  thing.copyTo(bgr, shape);
  if (const cv::Rect bar = cover ? cover(number) & cv::Rect{{}, kSize} : cv::Rect{}; !bar.empty())
    kCover(cv::Rect{{}, bar.size()}).copyTo(bgr(bar));

  Picture picture;
  const Frame& frame = picture.reshape({PixelFormat::yuv420,
                                        kSize.width,
                                        kSize.height,
                                        {},
                                        {},
                                        number / 30.0,
                                        {ColourMatrix::bt601}},
                                       heap());
  cv::Mat yuv{kSize.height * 3 / 2, kSize.width, CV_8U, writable(frame, 0)};
  cv::cvtColor(bgr, yuv, cv::COLOR_BGR2YUV_I420);
  return picture;
}

std::string ObjectScene::video(int frames) const {
  std::string bytes = "YUV4MPEG2 W256 H192 F30:1 C420mpeg2\n";
  for (int number = 0; number < frames; ++number) {
    bytes += "FRAME\n";
    bytes.append(reinterpret_cast<const char*>(frame(number).frame().planes[0]),
                 kSize.area() * 3 / 2);
  }
  return bytes;
}

double furthest_corner(const Corners& a, const Corners& b) {
  double most = 0;
  for (int i = 0; i < 4; ++i) most = std::max(most, distance(a[i], b[i]));
  return most;
}

double overlap(const Corners& a, const Corners& b) {
  const cv::Rect2f first{as_point(a[0]), as_point(a[2])};
  const cv::Rect2f second{as_point(b[0]), as_point(b[2])};
  const float both = (first & second).area();
  return both / (first.area() + second.area() - both);
}

}  // namespace flowtrack::test
