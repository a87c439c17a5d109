#pragma once

#include "flowtrack/frame.hpp"

namespace flowtrack {

/// Each from 0 to 1.
struct Rgb {
  double red = 0;
  double green = 0;
  double blue = 0;
};

/// The fully saturated hue at `turn`, a share of the way round from red.
Rgb hue(double turn);

Rgb mix(Rgb a, Rgb b, double share_of_b);

/// How much each primary counts in luma.
Rgb luma_weights(ColourMatrix matrix);

/// From slow, at 0, to fast.
Rgb speed_colour(double share);
/// Of motion that way, a share of the way round from the right. Its middle is `kStillColour`.
Rgb direction_colour(double turn);
inline constexpr Rgb kStillColour{0.85, 0.85, 0.85};

/// Y, Cb and Cr in gray levels.
std::array<double, 3> levels_of(Rgb colour, ColourCoding coding);
/// Y << 16 | Cb << 8 | Cr.
unsigned to_yuv(Rgb colour, ColourCoding coding);

}  // namespace flowtrack
