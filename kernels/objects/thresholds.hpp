// What decides how a box follows a thing. Lengths are in pixels of its cut-out, colours in gray
// levels, and odds in bits. A search on real clips set the values; docs/algorithm.md names them.
#pragma once

namespace flowtrack::kernels::box {

// The cut-out

inline constexpr float kSide = 66.0F;     ///< of the thing in it
inline constexpr float kStretch = 0.84F;  ///< how far its proportions follow those of the box

// Motion

inline constexpr float kThingSpread = 0.62F;   ///< of the flow around the thing's own motion
inline constexpr float kGroundSpread = 0.64F;  ///< and around the background's
inline constexpr float kSurprise = 3.2F;       ///< flow this far from the expected counts half
inline constexpr float kGroundLike = 0.076F;   ///< what flow counts that is the background's too
inline constexpr float kStiffness = 17.0F;     ///< against stretching, in square pixels
inline constexpr float kAgility = 0.47F;       ///< the last step's share in the velocity

// Odds that a pixel is the thing's

inline constexpr float kMemory = 1.5F;        ///< for: it was in the frame before
inline constexpr float kUnlikeGround = 4.6F;  ///< for: its flow is not the background's
inline constexpr float kLikeGround = 3.1F;    ///< against: it is, and the thing's differs
inline constexpr float kGroundMiss = 0.97F;   ///< the difference at which those two count half
inline constexpr float kUnlikeThing = 3.0F;   ///< against: its flow is not the thing's
inline constexpr float kThingMiss = 3.4F;     ///< the difference at which that counts half
inline constexpr float kResidual = 2.7F;  ///< for: the thing's motion explains its colour better
inline constexpr float kResidualNoise = 8.5F;  ///< a residual that tells nothing
inline constexpr float kUncovered = 0.69F;     ///< discounts motion, where the thing has just been
inline constexpr float kColour = 0.79F;        ///< share of the histograms' odds
inline constexpr float kRareColour =
    0.00036F;                                ///< share of the pixels that every bin gets for free
inline constexpr float kCentral = 1.9F;      ///< for: it is in the middle of the box
inline constexpr float kBeyondBox = 0.52F;   ///< against: for each pixel outside the box
inline constexpr float kScepticism = 0.57F;  ///< against: always
inline constexpr float kSeedOdds = 1.4F;     ///< in the middle of a new box
inline constexpr float kSameSurface = 9.7F;  ///< neighbours this unlike share half as much
inline constexpr float kSharpness = 0.81F;   ///< from odds to the mask

// Learning, as the newest frame's share

inline constexpr float kColourRate = 0.036F;
inline constexpr float kGroundRate = 0.3F;
inline constexpr float kFirstColours = 0.43F;  ///< the first frame's lasting share
inline constexpr float kDither = 0.56F;        ///< of a bin

// From the mask to the box

inline constexpr float kFringe = 0.0032F;    ///< share of the mask that may lie beyond a side
inline constexpr float kPadding = 1.2F;      ///< as thin parts are missing from the mask
inline constexpr float kGrowth = 0.62F;      ///< share of the way to its bounds, a frame
inline constexpr float kShrinkage = 0.11F;   ///< less, as a limb may only be resting
inline constexpr float kZoom = 0.73F;        ///< share of the flow's stretch that the box takes
inline constexpr float kLeash = 1.54F;       ///< times the size that the flow has added up
inline constexpr float kLeashGive = 0.039F;  ///< how fast that follows the real size
inline constexpr float kRigid = 0.58F;  ///< agreement from which the first picture places the box

// Losing and finding

inline constexpr float kWhole = 0.53F;       ///< share of its usual area below which it is in doubt
inline constexpr float kLeastShare = 0.12F;  ///< and below which it is lost
inline constexpr float kOtherColour = 39.0F;   ///< a pixel that the flow takes so far has changed
inline constexpr float kMostChanged = 0.44F;   ///< share of such pixels that makes a cut
inline constexpr float kContext = 0.12F;       ///< what a thumbnail's background counts
inline constexpr float kShapeShare = 0.39F;    ///< of a likeness, that is the masks'
inline constexpr float kTellingColour = 1.2F;  ///< the odds from which a colour alone makes a mask
inline constexpr float kSameLook = 0.46F;      ///< likeness at which a lost thing is found
inline constexpr float kSurelySame = 0.52F;    ///< and at which it wins over the flow
inline constexpr float kFarDoubt = 0.15F;      ///< likeness that it costs to be far from its course

}  // namespace flowtrack::kernels::box
