// Every threshold of the anchored tracker, in the order of a frame's steps.
//
// Units:
//   px       pixels of the level on which the work is done, so they follow the picture's size
//   gray     gray levels
//   misfit   residual variance as a share of both sides' own: 0 is alike, 1 unrelated. For equal
//            contrast it is one less the NCC
//   factor   or share: a plain number
#pragma once

namespace flowtrack::kernels::threshold {

// The picture

/// Pixels. Points are followed on the first level with no more area than a square of this side,
/// where a window spans a surface's detail and not the sensor's grain.
inline constexpr float kWorkingSide = 1000;
/// Share of the scene's variance that counts as noise, so that dim and bright are judged alike.
inline constexpr float kNoiseShare = 0.008F;
/// Factor of contrast by which a colour must beat luma, which has less noise and more detail.
inline constexpr float kLumaFavour = 1.5F;
/// Gray. A border is no brighter; video's black is 16.
inline constexpr float kBlack = 32;
/// Gray. Coding noise in a border stays below this.
inline constexpr float kLitAboveBlack = 8;
/// Share of a side. An upright phone clip in a wide frame has bars of 0.34.
inline constexpr float kDeepestBorder = 0.4F;
/// Px by which a border's soft edge may vary.
inline constexpr float kBorderSlack = 1.5F;
/// Share of the rays that must agree on a border; a dark scene's edge is ragged.
inline constexpr float kBorderShare = 0.5F;

// Detection

/// One part of the picture in so many may outshine the scene, as a caption along one side does.
inline constexpr int kOutshiningParts = 3;
/// Px a frame beyond the dominant motion, from which a corner or a point is a mover.
inline constexpr float kMoving = 0.5F;
/// Factor and misfit by which a mover's pixels must prefer the guide's motion to the dominant one.
inline constexpr float kMovingSlack = 0.005F;
inline constexpr float kMovingFavour = 0.08F;
/// Misfit that a mover's corner may have under the guide's motion; an outline's has more.
inline constexpr float kMoverMisfit = 0.02F;
/// Movers may claim one point in so many; the background needs the rest.
inline constexpr int kMoversShare = 6;
/// One point in so many may give way to them in a frame, so that a false alarm costs little.
inline constexpr int kMoversPace = 16;

// The guide. A block's cost is one less its NCC.

/// Gray squared, added to variances so that two plain blocks match.
inline constexpr float kBlockNoise = 4;
/// The cost of a place outside the picture: worse than a match, better than a mismatch.
inline constexpr float kBlockUnseen = 0.25F;
/// Cost per px of difference from the neighbours, which decides for plain blocks.
inline constexpr float kSmoothness = 0.05F;
/// Px beyond which a difference costs no more, so that outlines stay sharp.
inline constexpr float kMotionEdge = 4;
/// Cost per px of difference from the last frame's motion, which picks a pattern's own period.
inline constexpr float kInertia = 0.02F;
/// Cost per square px of moving from the guess, which keeps an edge from sliding along itself.
inline constexpr float kBlockPrior = 0.02F;
/// Blocks to the neighbours that give guesses. Nearer ones overlap, and say the same.
inline constexpr float kNeighbourGap = 2;
/// Cost or misfit within which two minima are equally good, as on a repeating pattern.
inline constexpr float kRepeatSlack = 0.1F;
/// Cost per square px that a minimum must curve by to be one; an edge fits all along itself.
inline constexpr float kRepeatSharpness = 0.1F;

// Cuts and blank frames

/// Gray squared. A block with less variance matches anything, and has no say.
inline constexpr float kTextured = 10;
/// The cost or misfit up to which a block or a window has been found.
inline constexpr float kMatched = 0.1F;
/// Share of textured blocks found, below which two frames are unrelated. Chance finds up to
/// 0.06, and fast real motion leaves 0.48.
inline constexpr float kCutShare = 0.15F;
/// Share found on the finer level that overrules this: the coarser cannot resolve a fine pattern.
inline constexpr float kPatternShare = 0.6F;
/// Share of its texture below which an unrelated frame is a flash or a blur, and no cut.
inline constexpr float kBlankShare = 0.25F;
/// Share of all blocks that must be textured; fewer are a small thing on plain ground.
inline constexpr float kTellingShare = 0.1F;
/// Frames after which a blank picture is a scene of its own.
inline constexpr int kMaxBlankFrames = 15;

// Patches, and aligning them

/// Gray. A sample that differs so much from the point is a third as likely to be on its surface.
inline constexpr float kSupportTolerance = 20;
/// Factor of the inliers' variance at which a residual has half its weight.
inline constexpr float kOutlier = 2.5F;
/// Factor of the noise. A place with less mean squared slope is plain, and tries a larger window.
inline constexpr float kPlain = 0.3F;
/// Share. The larger window is taken only if the small one has less than this of its texture. A
/// smooth ball has more, and a window that outgrew it would hold on to its background.
inline constexpr float kPlainShare = 0.005F;
/// Misfit up to which two patches may be the same thing.
inline constexpr float kAlike = 0.3F;
/// Share of the residual variance. An iteration that gains less ends an affine fit.
inline constexpr float kConverged = 0.02F;
/// Misfit at first glance above which an anchor is not fitted: it would converge on anything.
inline constexpr float kHopeless = 0.7F;

// The step from frame to frame

/// Px from the point at which a block has a quarter of the say.
inline constexpr float kNeighbourhood = 18;
/// Px of motion by which a block may differ and still move with the point.
inline constexpr float kSameSurface = 1.5F;
/// Square px. It holds the gradient of the motion at zero where few blocks agree.
inline constexpr float kGradientRidge = 40;
/// Px within which two guesses end in the same place, so that one is enough.
inline constexpr float kDistinct = 2;
/// The most guesses. Few places have more motions around them.
inline constexpr int kGuesses = 4;
/// Factor and misfit by which a rival must beat the guide, which sees more than a window does.
inline constexpr float kGuideFavour = 0.7F;
inline constexpr float kGuideBonus = 0.05F;
/// Misfit at first glance, beyond the one to beat, at which a rival is not worth fitting.
inline constexpr float kRivalSlack = 0.5F;
/// Px of sigma below which a window pins a point down, and does not slide.
inline constexpr float kFirmSigma = 0.5F;
/// Share of the weight that hangs on the support. It keeps a point on its side of an outline.
inline constexpr float kStepSupport = 0.85F;
/// Px by which a guess is expected to be off.
inline constexpr float kStepSigma = 2;
/// Factor of contrast, and weight of brightness. Both change little in one frame, so they tell
/// surfaces apart.
inline constexpr float kStepGain = 1.2F;
inline constexpr float kStepMean = 0.15F;
/// Px by which a region may differ from the dominant motion and still vote for it.
inline constexpr float kDominantTolerance = 3;

// The course: a point's motion beyond the dominant one. Its swerve is how much that varies.

/// Px a frame. A point with more course or swerve goes its own way, and needs supporters.
inline constexpr float kIndependent = 1;
/// Px a frame of course at which the point's own warp has wholly replaced the dominant one.
inline constexpr float kRigidCourse = 1.5F;
/// Px of swerve below which the course predicts the point.
inline constexpr float kSteady = 0.3F;
/// Px. No course is surer than this.
inline constexpr float kLeastSwerve = 0.03F;
/// Factor of the swerve that is no surprise, as with three sigmas.
inline constexpr float kSwerves = 3;
/// Factor of a step's sigma within which it is averaged with the course.
inline constexpr float kCourseGate = 2;
/// Share of a step's variance that counts there: Fit::sigma is a cautious figure.
inline constexpr float kStepVarianceShare = 0.2F;
/// Factor of the course's variance that such an average is uncertain by, at most.
inline constexpr float kSpreadGain = 1.2F;
/// Shares of each frame in the running means: fast enough to follow a turn, and no faster.
inline constexpr float kCourseRate = 0.3F;
inline constexpr float kSwerveRate = 0.1F;
inline constexpr float kUsualRate = 0.2F;

// The anchor

/// Misfit, on top of the steps' own, below which the anchor gives the position.
inline constexpr float kConfirm = 0.2F;
/// Misfit on top for a steady point, whose narrow prior keeps a poor fit from leading it astray.
inline constexpr float kSteadyCredit = 0.15F;
/// Factor of the position's sigma by which the anchor may correct it; and px at most.
inline constexpr float kPriorWidth = 5;
inline constexpr float kAnchorSigma = 2.5F;
/// Px at least for an anchor that has always fitted exactly, which outweighs any biased step.
inline constexpr float kRigidSigma = 1;
/// Px a frame of panning at which blur halves that.
inline constexpr float kBlurSpeed = 20;
/// Change of the warp's elements expected in a frame: of a free point, and of the background.
inline constexpr float kAnchorWarp = 0.25F;
inline constexpr float kRigidWarp = 0.02F;
/// And of a free point whose anchor has always fitted exactly, where more would only explain blur.
inline constexpr float kExactWarp = 0.06F;
/// Share of the guide's gradient that turns the warp after the first step; the anchor fits the
/// rest.
inline constexpr float kGuideWarpShare = 0.15F;
/// Factor of contrast that is free, since the light may have changed in any way since birth.
inline constexpr float kAnchorGain = 10;
/// Factor of the usual variance at which the robust weights start, so an occluder never counts.
inline constexpr float kOutlierMemory = 4;
/// Factor of the usual misfit, and misfit on top, up to which no further check is needed.
inline constexpr float kClearRatio = 1.5F;
inline constexpr float kClearSlack = 0.01F;
/// The same, beyond which the anchor is worn: something may be passing over it.
inline constexpr float kWornRatio = 3;
inline constexpr float kWornSlack = 0.03F;
/// Shares of each frame in the usual misfit as it rises; while worn, an occluder must not teach it.
inline constexpr float kBaselineRate = 0.07F;
inline constexpr float kWornRate = 0.012F;
/// Usual misfit below which the anchor has always fitted exactly, and is judged strictly.
inline constexpr float kRigid = 0.005F;
/// Misfit of the core that shows a point is still in view, though the rest is covered.
inline constexpr float kExactCore = 0.03F;
/// Misfit below which a small level's position is worth measuring again at the full size.
inline constexpr float kSharpMisfit = 0.05F;
/// Factor of stretch beyond which an anchor that still fits has other detail, and is cut anew.
inline constexpr float kRenewStretch = 1.35F;
/// Px of an anchor's sigma at which it only slides along an edge, and quality is halved.
inline constexpr float kVagueSigma = 8;

// Evidence that a point is gone

/// Px by which a steady point's course must lead outside the picture.
inline constexpr float kGoneBeyondEdge = 2;
/// Px, and share of the course each frame, by which a worn point may leave its course.
inline constexpr float kStrayBase = 1.5F;
inline constexpr float kStrayCourse = 0.2F;
/// Px. The step back has a wide prior, or it would merely repeat the step forward.
inline constexpr float kBackSigma = 5;
/// Factor on the misfit of the way it came: an occluder that fits about as well is evidence too.
inline constexpr float kBackFavour = 1.15F;
/// The backward limit, times the option: px, px per usual misfit, and shares of motion and course.
/// Rough, fast and bending things are measured less exactly.
inline constexpr float kBackBase = 1;
inline constexpr float kBackUsual = 6;
inline constexpr float kBackShare = 0.1F;
inline constexpr float kBackCourse = 0.15F;
/// The usual misfit of a point that has made no step yet.
inline constexpr float kFirstStepMisfit = 0.25F;
/// Misfits of the steps back and forward at which nothing there looks like the point.
inline constexpr float kBackMisfit = 0.5F;
inline constexpr float kStepMisfit = 1;
/// Px of sigma, and px of course, beyond both of which a first step is a guess.
inline constexpr float kGuessSigma = 2;
inline constexpr float kGuessCourse = 2;
/// Share of its contrast below which a lost point has faded.
inline constexpr float kFaded = 0.25F;
/// The drift that a point may gather while its anchor does not fit: square px, a factor of its
/// squared swerve, and square px per least misfit of its steps. Fur gets far more than a tile.
inline constexpr float kDriftBase = 0.6F;
inline constexpr float kDriftSwerve = 1.5F;
inline constexpr float kDriftCalm = 80;

// Carrying a lost point, and finding it again

/// Px at which a supporter has a quarter of the trust.
inline constexpr float kSupporterReach = 60;
/// Px, and share of the motion, by which a supporter may differ from the point's last motion.
inline constexpr float kRideBase = 3;
inline constexpr float kRideShare = 0.3F;
/// Trust, counted in near supporters, that it takes to change a rigid point's motion.
inline constexpr float kRigidQuorum = 0.3F;
/// Frames between recent looks, so that the older of the two is from before an occluder came; and
/// between tries for a detected point that has been lost for long.
inline constexpr int kLookEvery = 3;
/// Square px, and share of the point's drift limit, beyond which a look may show something else.
inline constexpr float kLookUncertainty = 6;
inline constexpr float kLookDrift = 0.5F;
/// Px within which a find is where the point was expected, and needs no ratio test.
inline constexpr float kNear = 3;
/// Misfit up to which the birth anchor takes a point back there without a search.
inline constexpr float kDirectMisfit = 0.25F;
/// How far a lost point may be from where it was carried: px, px a frame, share of its course.
inline constexpr float kReachBase = 2;
inline constexpr float kReachRate = 0.2F;
inline constexpr float kReachCourse = 0.3F;
/// Px outside the picture from which a search still reaches in.
inline constexpr float kSearchSlack = 8;
/// Misfit per square px from where the point was carried, so that the nearer twin wins.
inline constexpr float kSearchPull = 0.006F;
/// Factor by which a find must beat its best rival (Lowe's test), and px from which one counts.
inline constexpr float kRatioTest = 0.6F;
inline constexpr float kRivalGap = 2.9F;
/// Shares of the weight that hang on the support: the background has changed meanwhile.
inline constexpr float kContextSupport = 0.5F;
inline constexpr float kReturnSupport = 0.6F;
/// Px by which a search's peak is expected to be off.
inline constexpr float kReturnSigma = 3;
/// Factor of the usual misfit, and misfit on top, that a return may have.
inline constexpr float kReturnRatio = 4;
inline constexpr float kReturnSlack = 0.1F;
/// Px, and share of the motion, by which a find may have come otherwise than the point would.
inline constexpr float kPassing = 0.7F;
inline constexpr float kPassingShare = 0.05F;
/// Share of that which is allowed to a rigid point.
inline constexpr float kRigidBack = 0.3F;
/// Share of the returning fit's variance that the position is then uncertain by.
inline constexpr float kReturnVarianceShare = 0.3F;
/// Frames after a loss in which all looks are tried; later they take turns, to bound the cost.
inline constexpr int kEagerFrames = 8;
/// Frames after a loss in which the point may have jumped, and is sought far away.
inline constexpr int kJumpFrames = 2;
/// Misfit up to which it is taken there. What jumps is blurred, and has another background.
inline constexpr float kJumpMisfit = 0.4F;
/// Misfit by which that place must have looked different a frame before.
inline constexpr float kNovelty = 0.2F;

}  // namespace flowtrack::kernels::threshold
