// What decides how a box follows a thing. Lengths are in pixels of its cut-out, and odds in bits.
#pragma once

namespace flowtrack::kernels::box {

// The cut-out.
inline constexpr float kSide = 66.0F;  ///< of the thing in it
/// How far the cut-out's proportions follow those of the box.
inline constexpr float kStretch = 0.84F;

// Motion.
inline constexpr float kThingSpread = 0.62F;   ///< of the flow around the thing's own motion
inline constexpr float kGroundSpread = 0.64F;  ///< and around the background's
inline constexpr float kSurprise = 3.2F;       ///< flow this far from the expected counts half
inline constexpr float kGroundLike = 0.076F;   ///< what flow counts that is the background's too
inline constexpr float kStiffness = 17.0F;     ///< against stretching, in square pixels
inline constexpr float kAgility = 0.47F;       ///< the last step's share in the velocity

// Evidence that a pixel is the thing's.
inline constexpr float kMemory = 1.5F;        ///< what it was in the frame before
inline constexpr float kUnlikeGround = 4.6F;  ///< its flow is not the background's
inline constexpr float kUnlikeThing = 3.0F;   ///< against: its flow is not the thing's
inline constexpr float kLikeGround = 3.1F;    ///< against: it is the background's, where that tells
inline constexpr float kGroundMiss = 0.97F;
inline constexpr float kThingMiss = 3.4F;
inline constexpr float kResidual = 2.7F;  ///< which motion explains its gray level and colour
inline constexpr float kResidualNoise = 8.5F;
inline constexpr float kUncovered = 0.69F;  ///< discounts all that, where the thing has just been
inline constexpr float kColour = 0.78F;
inline constexpr float kRareColour = 0.00036F;
inline constexpr float kBeyondBox = 0.52F;  ///< against, for each pixel outside it
inline constexpr float kCentral = 1.6F;
inline constexpr float kScepticism = 0.57F;
inline constexpr float kSameSurface = 9.7F;  ///< neighbours this unlike share half as much
inline constexpr float kSharpness = 0.81F;   ///< from odds to the mask
inline constexpr float kSeedOdds = 1.3F;     ///< in the middle of a new box

// Learning.
inline constexpr float kColourRate = 0.036F;
inline constexpr float kGroundRate = 0.3F;
inline constexpr float kFirstColours = 0.43F;  ///< their lasting share

// From the mask to the box.
inline constexpr float kFringe = 0.0032F;  ///< the share of the mask that may lie beyond a side
inline constexpr float kPadding = 1.2F;
inline constexpr float kGrowth = 0.62F;
inline constexpr float kShrinkage = 0.099F;
inline constexpr float kZoom = 0.73F;        ///< the share of the flow's stretch that it takes
inline constexpr float kLeash = 1.54F;       ///< times the size that the flow has added up
inline constexpr float kLeashGive = 0.039F;  ///< how fast that follows the real size
/// From this agreement on, the first picture begins to place the box.
inline constexpr float kRigid = 0.58F;

// Losing and finding.
inline constexpr float kLeastShare = 0.13F;  ///< of its usual area
/// It is gone if the flow takes this share of it to another colour.
inline constexpr float kMostChanged = 0.77F;
inline constexpr float kOtherColour = 31.0F;
inline constexpr float kTellingColour = 1.2F;
inline constexpr float kShapeShare = 0.42F;
inline constexpr float kSameLook = 0.43F;
inline constexpr float kFarDoubt = 0.15F;  ///< the likeness that it costs to be far from its course

}  // namespace flowtrack::kernels::box
