#include "render/colour.hpp"

#include <algorithm>
#include <cmath>

namespace flowtrack {

Rgb hue(double turn) {
  const auto channel = [&](double peak) {
    return std::clamp(2 - 6 * std::abs(std::remainder(turn - peak, 1.0)), 0.0, 1.0);
  };
  return {channel(0), channel(1.0 / 3), channel(2.0 / 3)};
}

Rgb mix(Rgb a, Rgb b, double share_of_b) {
  return {std::lerp(a.red, b.red, share_of_b), std::lerp(a.green, b.green, share_of_b),
          std::lerp(a.blue, b.blue, share_of_b)};
}

Rgb luma_weights(ColourMatrix matrix) {
  // Of red and blue, in the order of ColourMatrix.
  constexpr std::array<std::array<double, 2>, 3> kWeights{
      {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}}};
  const auto [red, blue] = kWeights.at(static_cast<std::size_t>(matrix));
  return {red, 1 - red - blue, blue};
}

Rgb speed_colour(double share) {
  constexpr std::array<Rgb, 5> kRamp{
      {{0.3, 0.5, 1}, {0.1, 0.9, 0.9}, {0.5, 1, 0.3}, {1, 0.85, 0.1}, {1, 0.2, 0.15}}};
  const double place = share * (kRamp.size() - 1);
  const auto stop = std::min(static_cast<std::size_t>(place), kRamp.size() - 2);
  return mix(kRamp[stop], kRamp[stop + 1], place - static_cast<double>(stop));
}

Rgb direction_colour(double turn) {
  return mix(hue(turn), {1, 1, 1}, 0.22);  // or blue would be too dark to see
}

std::array<double, 3> levels_of(Rgb colour, ColourCoding coding) {
  const auto [red, green, blue] = luma_weights(coding.matrix);
  const double luma = red * colour.red + green * colour.green + blue * colour.blue;
  const double chroma_range = coding.full_range ? 255 : 224;
  return {coding.full_range ? 255 * luma : 16 + 219 * luma,
          128 + chroma_range * (colour.blue - luma) / (2 - 2 * blue),
          128 + chroma_range * (colour.red - luma) / (2 - 2 * red)};
}

unsigned to_yuv(Rgb colour, ColourCoding coding) {
  unsigned word = 0;
  for (const double level : levels_of(colour, coding))
    word = word << 8 | static_cast<unsigned>(std::clamp(std::lround(level), 0L, 255L));
  return word;
}

}  // namespace flowtrack
