#include "kernels/points/anchored/patch.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace flowtrack::kernels {
namespace {

struct Sample {
  int x = 0;
  int y = 0;
  float weight = 0;
};

/// The pixels within `radius`, the nearest first, under a biweight that ends at `reach`. It is
/// close to a Gaussian, and free of libm's rounding.
std::vector<Sample> weighted_pixels(int radius, float reach) {
  std::vector<Sample> pixels;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const float nearness = 1 - static_cast<float>(x * x + y * y) / square(reach);
      if (x * x + y * y <= radius * (radius + 1)) pixels.push_back({x, y, square(nearness)});
    }
  }
  std::ranges::stable_sort(pixels, {}, [](const Sample& s) { return s.x * s.x + s.y * s.y; });
  return pixels;
}

/// Where there are more pixels than samples, every second one stands in for its neighbour, and
/// then every fourth.
std::vector<Sample> thinned(const std::vector<Sample>& pixels, int samples) {
  const int share = std::ssize(pixels) > 5 * samples / 2   ? 4
                    : std::ssize(pixels) > 5 * samples / 4 ? 2
                                                           : 1;
  std::vector<Sample> kept;
  std::ranges::copy_if(pixels, std::back_inserter(kept), [&](const Sample& s) {
    return share == 1 || ((s.x + s.y) % 2 == 0 && (share == 2 || s.x % 2 == 0));
  });
  kept.resize(samples);
  return kept;
}

template <int Steps>
Disc<Steps> make_disc(int radius, float reach) {
  std::vector<Sample> samples = thinned(weighted_pixels(radius, reach), Steps * kLanes);
  // Within the core and within the rest, row order lets neighbouring lanes share cache lines.
  const auto by_row = [](const Sample& s) { return std::tie(s.y, s.x); };
  const auto core_end = samples.begin() + std::ptrdiff_t{kCoreSteps} * kLanes;
  std::ranges::stable_sort(samples.begin(), core_end, {}, by_row);
  std::ranges::stable_sort(core_end, samples.end(), {}, by_row);

  float total = 0;
  for (const Sample& sample : samples) total += sample.weight;
  Disc<Steps> disc;
  for (int i = 0; i < Steps * kLanes; ++i) {
    disc.x[i / kLanes][i % kLanes] = static_cast<float>(samples[i].x);
    disc.y[i / kLanes][i % kLanes] = static_cast<float>(samples[i].y);
    disc.weight[i / kLanes][i % kLanes] = samples[i].weight / total;
  }
  return disc;
}

}  // namespace

Discs make_discs(int window) {
  const int radius = window / 2;
  Discs discs{make_disc<kWindowSteps>(radius, static_cast<float>(radius + 1)),
              make_disc<kAnchorSteps>(11, 13.5F), make_disc<kContextSteps>(kContextRadius, 10)};
  constexpr Mat2 kGoldenTurn{-0.7373688F, -0.6754903F, 0.6754903F, -0.7373688F};
  Vec2 direction{1, 0};
  for (int i = 0; i < kLanes; ++i, direction = kGoldenTurn * direction) {
    const auto n = static_cast<float>(i);
    discs.spiral_x[i] = (3 + n + 0.04F * n * n) * direction.x;
    discs.spiral_y[i] = (3 + n + 0.04F * n * n) * direction.y;
  }
  return discs;
}

}  // namespace flowtrack::kernels
