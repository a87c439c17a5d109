#include "demo/artwork.hpp"

#include <opencv2/imgproc.hpp>

namespace flowtrack {
namespace {

/// Octaves of smooth noise from features `coarsest` pixels wide down to `finest`, around zero.
cv::Mat fractal_noise(cv::Size size, double coarsest, double finest, double roughness,
                      cv::RNG& random) {
  cv::Mat sum =
      cv::Mat::zeros(cvCeil(size.height / coarsest) + 1, cvCeil(size.width / coarsest) + 1, CV_32F);
  double amplitude = 1;
  for (int octave = 0; coarsest / (1 << octave) >= finest; ++octave, amplitude *= roughness) {
    if (octave > 0) cv::resize(sum, sum, {}, 2, 2, cv::INTER_CUBIC);
    cv::Mat detail{sum.size(), CV_32F};
    random.fill(detail, cv::RNG::UNIFORM, -amplitude, amplitude);
    sum += detail;
  }
  cv::resize(sum, sum, size, 0, 0, cv::INTER_CUBIC);
  return sum;
}

/// Adds `colour` times `amount` to a float picture.
void tint(cv::Mat& picture, const cv::Mat& amount, const cv::Scalar& colour) {
  cv::Mat coloured;
  cv::transform(amount, coloured, cv::Matx31d{colour[0], colour[1], colour[2]});
  picture += coloured;
}

cv::Mat starlight(cv::Size size, double unit, cv::RNG& random) {
  cv::Mat light = cv::Mat::zeros(size, CV_32F);
  for (const auto& [count, sigma, peak] :
       {std::tuple{2600, 0.9, 0.45}, {420, 1.4, 0.8}, {50, 2.4, 1.1}}) {
    const double spread = std::max(sigma * unit, 0.8);
    cv::Mat stars = cv::Mat::zeros(size, CV_32F);
    for (int i = 0; i < count; ++i) {
      const int x = random.uniform(0, size.width);
      const int y = random.uniform(0, size.height);
      stars.at<float>(y, x) =
          static_cast<float>(random.uniform(0.3, 1.0) * peak * 2 * CV_PI * spread * spread);
    }
    cv::GaussianBlur(stars, stars, {}, spread);
    light += stars;
  }
  return light;
}

}  // namespace

cv::Mat paint_nebula(cv::Size size, double unit) {
  cv::RNG random{7};
  cv::Mat picture{size, CV_32FC3, cv::Scalar{34, 16, 12}};
  for (const cv::Scalar& gas :
       {cv::Scalar{62, 16, 44}, cv::Scalar{56, 40, 6}, cv::Scalar{10, 14, 40}}) {
    const cv::Mat density =
        cv::max(0.6 * fractal_noise(size, 420 * unit, 3 * unit, 0.68, random) + 0.3, 0);
    tint(picture, density, gas);
  }
  tint(picture, starlight(size, unit, random), {250, 235, 225});
  picture.convertTo(picture, CV_8UC3);
  return picture;
}

cv::Mat paint_planet(int side, double unit, const cv::Scalar& low, const cv::Scalar& high,
                     int seed) {
  cv::RNG random{static_cast<std::uint64_t>(seed)};
  const cv::Size size{side, side};
  cv::Mat picture{size, CV_32FC3, low};
  const cv::Mat land =
      cv::min(cv::max(2.2 * fractal_noise(size, 64 * unit, 3 * unit, 0.66, random) + 0.5, 0), 1);
  tint(picture, land, high - low);
  const cv::Mat relief = fractal_noise(size, 12 * unit, 2.5 * unit, 0.8, random);
  const double radius = side / 2.0;
  picture.forEach<cv::Vec3f>([&](cv::Vec3f& pixel, const int* at) {
    const double out = std::min(std::hypot(at[0] - radius, at[1] - radius) / radius, 1.0);
    pixel *= (0.4 + 0.6 * std::sqrt(1 - out * out)) * (1 + 0.12 * relief.at<float>(at[0], at[1]));
  });
  picture.convertTo(picture, CV_8UC3);
  return picture;
}

}  // namespace flowtrack
