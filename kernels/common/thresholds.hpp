// Every threshold of the anchored tracker.
#pragma once

namespace flowtrack::kernels::threshold {

inline constexpr float kBlockNoise = 4;
inline constexpr float kBlockUnseen = 0.25F;
inline constexpr float kSmoothness = 0.05F;
inline constexpr float kMotionEdge = 4;
inline constexpr float kBlockLeash = 0.02F;
inline constexpr float kInertia = 0.02F;
inline constexpr float kTopLeash = 0.02F;
inline constexpr float kRounds = 9;
inline constexpr float kReach = 2;

inline constexpr float kTextured = 10;
inline constexpr float kMatched = 0.1F;
inline constexpr float kCutShare = 0.05F;
inline constexpr float kBlankShare = 0.25F;

inline constexpr float kNoiseShare = 0.008F;
inline constexpr float kSupportShare = 0.4F;
inline constexpr float kWindowSigma = 5;
inline constexpr float kAnchorReach = 13.5F;
inline constexpr float kOutlier = 4;

inline constexpr float kPlain = 0.3F;
inline constexpr float kPlainShare = 0.02F;

inline constexpr float kStepSupport = 0.9F;
inline constexpr float kStepLeash = 2;
inline constexpr float kStepMean = 0.3F;
inline constexpr float kStepGain = 1.2F;
inline constexpr float kGuideFavour = 0.7F;
inline constexpr float kGuideBonus = 0.05F;
inline constexpr float kOwnFavour = 0.0F;
inline constexpr float kDistinct = 2;
inline constexpr float kGuesses = 6;
inline constexpr float kGuessIterations = 2;
inline constexpr float kRingSigma = 9;
inline constexpr float kRingRidge = 40;
inline constexpr float kRingMiss = 1.5F;
inline constexpr float kTurnShare = 1;

inline constexpr float kBackLeash = 5;
inline constexpr float kBackBase = 1;
inline constexpr float kBackShare = 0.05F;
inline constexpr float kBackMisfit = 0.6F;
inline constexpr float kBackFavour = 1.15F;
inline constexpr float kStepMisfit = 1;
inline constexpr float kStepRatio = 100;
inline constexpr float kStepSlack = 0.1F;

inline constexpr float kAnchorSupport = 0;
inline constexpr float kAnchorLeash = 4;
inline constexpr float kAnchorWarp = 0.13F;
inline constexpr float kAnchorMean = 0;
inline constexpr float kAnchorGain = 10;
inline constexpr float kAnchorHopeless = 0.7F;
inline constexpr float kConfirm = 0.2F;
inline constexpr float kClearRatio = 1.5F;
inline constexpr float kClearSlack = 0.01F;
inline constexpr float kRigid = 0.005F;
inline constexpr float kRigidCore = 0.3F;
inline constexpr float kRigidWhole = 0.2F;
inline constexpr float kRigidBack = 0.3F;
inline constexpr float kUsualRate = 0.2F;
inline constexpr float kRecentFit = 0;

inline constexpr float kIndependent = 1;
inline constexpr float kLookEvery = 3;
inline constexpr float kLookMisfit = 0.2F;
inline constexpr float kTrustRate = 0.1F;
inline constexpr float kRideBase = 3;
inline constexpr float kRideShare = 0.3F;

inline constexpr float kContextSupport = 0.5F;
inline constexpr float kContextMean = 0;
inline constexpr float kSearchPull = 0.12F;
inline constexpr float kSearchMisfit = 0.3F;
inline constexpr float kSearchRival = 0.6F;
inline constexpr float kSearchNear = 3;
inline constexpr float kRecoverMisfit = 0.3F;
inline constexpr float kRecoverRatio = 4;
inline constexpr float kRecoverSlack = 0.1F;
inline constexpr float kDirectMisfit = 0.25F;
inline constexpr float kWide = 2;
inline constexpr float kWideMisfit = 0.4F;
inline constexpr float kNovelty = 0.2F;
inline constexpr float kPassing = 0.7F;

inline constexpr float kReturnGain = 10;
inline constexpr float kReturnMean = 0;
inline constexpr float kReturnSupport = 0.6F;
inline constexpr float kContextRadius = 8;
inline constexpr float kSupportTolerance = 20;
inline constexpr float kSteady = 0.3F;
inline constexpr float kGone = 2;
inline constexpr float kLeashGain = 2;
inline constexpr float kOutlierMemory = 4;
inline constexpr float kSecondGap = 0.3F;
inline constexpr float kSecondLeash = 0.3F;
inline constexpr float kSecondCore = 0.03F;
inline constexpr float kSecondRatio = 0.5F;
inline constexpr float kSecondMisfit = 0.3F;
inline constexpr float kWornRatio = 3;
inline constexpr float kWornSlack = 0.03F;
inline constexpr float kStrayBase = 1;
inline constexpr float kStraySwerve = 3;
inline constexpr float kStrayRate = 3;
inline constexpr float kStrayCourse = 0.2F;
inline constexpr float kLookBase = 0.7F;
inline constexpr float kLookRatio = 2;
inline constexpr float kCourseRate = 0.3F;
inline constexpr float kSwerveRate = 0.1F;
inline constexpr float kWornRate = 0.005F;
inline constexpr float kBaselineRate = 0.07F;
inline constexpr float kReturnLeash = 3;
inline constexpr float kWidePeak = 0.4F;
inline constexpr float kWideRival = 0.6F;
inline constexpr float kDominantTolerance = 3;
inline constexpr float kRigidCourse = 3;
inline constexpr float kRigidWarp = 0.02F;
inline constexpr float kReachBase = 2;
inline constexpr float kReachSwerve = 3;
inline constexpr float kReachRate = 0.2F;
inline constexpr float kReachCourse = 0.3F;
inline constexpr float kNovel = 0;
inline constexpr float kSpreadGain = 2;
inline constexpr float kBackUsual = 10;
inline constexpr float kBackCourse = 0.15F;
inline constexpr float kLookDoubt = 1;
inline constexpr float kLookKin = 0.7F;
inline constexpr float kWorkingSide = 900;
inline constexpr float kAlike = 0.3F;
inline constexpr float kFirstStepMisfit = 0.1F;
inline constexpr float kFaded = 0.25F;
inline constexpr float kLeastSwerve = 0.03F;
inline constexpr float kVagueSigma = 8;
inline constexpr float kRenewStretch = 2;
inline constexpr float kPassingShare = 0.05F;
inline constexpr float kReturnDoubt = 0.3F;
inline constexpr float kSharpMisfit = 0.05F;
inline constexpr float kSharpLeash = 2;
inline constexpr float kSearchSlack = 8;
inline constexpr float kRivalGap = 2.9F;
inline constexpr float kEagerFrames = 8;
inline constexpr float kSupporterReach = 60;
inline constexpr float kTellingShare = 0.1F;
inline constexpr float kMaxBlankFrames = 60;
inline constexpr float kMeanCap = 0.3F;
inline constexpr float kResumeFrames = 0;
inline constexpr float kResumeMisfit = 0.2F;
inline constexpr float kResumeMiss = 1;
inline constexpr float kResumeAll = 0;
inline constexpr float kA = 1;
inline constexpr float kB = 1;
inline constexpr float kC = 2;
inline constexpr float kD = 0.2F;
inline constexpr float kLostUncertainty = 12;
inline constexpr float kLookUncertainty = 6;
inline constexpr float kBlack = 32;
inline constexpr float kLit = 8;
inline constexpr float kDeepestBorder = 0.4F;
inline constexpr float kBorderSlack = 1.5F;
inline constexpr float kBorderShare = 0.5F;

}  // namespace flowtrack::kernels::threshold
