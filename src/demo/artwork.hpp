// The demo's textures, painted from seeded noise. All are 8-bit BGR.
#pragma once

#include <opencv2/core.hpp>

namespace flowtrack {

/// `unit` is the pixels that one pixel of a 720-line picture becomes.
cv::Mat paint_nebula(cv::Size size, double unit);

/// A square whose inscribed disc is the planet.
cv::Mat paint_planet(int side, double unit, const cv::Scalar& low, const cv::Scalar& high,
                     int seed);

}  // namespace flowtrack
