#include "kernels/common/anchor.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace flowtrack::kernels {

Disc make_disc() {
  std::vector<std::tuple<int, int, int>> pixels;  // squared radius, y, x
  for (int y = -kAnchorRadius; y <= kAnchorRadius; ++y) {
    for (int x = -kAnchorRadius; x <= kAnchorRadius; ++x) pixels.emplace_back(x * x + y * y, y, x);
  }
  std::sort(pixels.begin(), pixels.end());

  // Within the core and within the rest, row order lets neighbouring lanes share cache lines.
  const auto by_row = [](const auto& a, const auto& b) {
    return std::tie(std::get<1>(a), std::get<2>(a)) < std::tie(std::get<1>(b), std::get<2>(b));
  };
  const auto core_end = pixels.begin() + std::ptrdiff_t{kCoreSteps} * kLanes;
  std::sort(pixels.begin(), core_end, by_row);
  std::sort(core_end, pixels.begin() + kAnchorSamples, by_row);

  // A biweight: close to a Gaussian of sigma 6, and free of libm's rounding.
  constexpr float kReach = 13.5F;
  Disc disc;
  std::size_t even = 0;
  for (int i = 0; i < kAnchorSamples; ++i) {
    const auto [squared_radius, y, x] = pixels[i];
    disc.x[i] = static_cast<float>(x);
    disc.y[i] = static_cast<float>(y);
    disc.weight[i] = square(larger(0.0F, 1 - static_cast<float>(squared_radius) / square(kReach)));
    if (x % 2 == 0 && y % 2 == 0 && squared_radius <= 110) disc.even.at(even++) = i;
  }
  return disc;
}

}  // namespace flowtrack::kernels
