// What a frame says as a whole: its light, and whether it is blank or follows a cut.
#pragma once

#include "kernels/points/guide/border.hpp"
#include "kernels/points/guide/guide.hpp"

namespace flowtrack::kernels {

struct Scene {
  Aperture aperture;
  float mean = 0;  ///< of the gray levels in the aperture
  float variance = 1;
  int blank_frames = 0;  ///< in a row, up to this one
  bool blind = false;    ///< this frame or the one before is blank, so the guide is no use
  bool cut = false;

  /// The variance below which two plain patches are alike. It follows the scene's own, so that dim
  /// footage is judged as bright footage is.
  [[nodiscard]] FT_INLINE float noise_floor() const { return threshold::kNoiseShare * variance; }
};

/// Counts of one level's blocks.
struct BlockCensus {
  int all;
  int textured_before;
  int textured_now;
  int matched;  ///< of those that were textured before

  /// Of the frame with more texture. NaN if neither has any.
  [[nodiscard]] FT_INLINE float matched_share() const {
    return static_cast<float>(matched) / static_cast<float>(larger(textured_before, textured_now));
  }

  template <class L, class Float = typename L::Float>
  FT_INLINE void add(const typename L::Mask& counts, const Float& variance_before,
                     const Float& variance_now, const Float& cost) {
    const auto count = [&](const typename L::Mask& mask) {
      return L::select(counts & mask, Float{1.0F}, 0.0F);
    };
    const auto textured = variance_before >= threshold::kTextured;
    const auto sums = L::sum(std::array{count(counts), count(textured),
                                        count(variance_now >= threshold::kTextured),
                                        count(textured & (cost <= threshold::kMatched))});
    L::once([&] {
      atomic_add(all, static_cast<int>(sums[0]));
      atomic_add(textured_before, static_cast<int>(sums[1]));
      atomic_add(textured_now, static_cast<int>(sums[2]));
      atomic_add(matched, static_cast<int>(sums[3]));
    });
  }
};

/// The guide's level, and the one above it.
struct Census {
  BlockCensus fine;
  BlockCensus coarse;
};

struct GuideInput {
  Pyramid before;
  Pyramid now;
  Pyramid held;  ///< the guide's levels of the last frame that was not blank, while frames are
  const Scene* scene_before;
  BlockField last;  ///< the guide of the frame before

  [[nodiscard]] FT_INLINE BlockPictures pictures(int level) const {
    return {(scene_before->blank_frames > 0 ? held : before).level[level],
            {now, scene_before->aperture, level}};
  }
};

/// One warp: the aperture, and the light within it.
struct SurveyScene {
  GuideInput input;
  int working_level;
  int top_level;
  Scene* scene;

  [[nodiscard]] FT_INLINE static int count() { return 1; }

  template <class L>
  FT_INLINE void run(int /*item*/) const {
    using Float = typename L::Float;
    const Aperture aperture =
        find_aperture<L>(input.now, working_level, input.scene_before->aperture);
    const View view{input.now, aperture, top_level};
    const Vectors<L> place = lane_grid<L>(16);
    std::array<Float, 3> sums{};
    FT_UNROLL_BY(4)
    for (int y = 0; y < view.plane.height; y += 2) {
      for (int x = 0; x < view.plane.width; x += 16) {
        const auto inside = view.aperture.covers<L>(place.x + static_cast<float>(x),
                                                    place.y + static_cast<float>(y));
        const Float gray =
            L::select(inside, L::load_pixels(view.plane.at(x, y), view.plane.stride), 0.0F);
        sums = {sums[0] + L::select(inside, Float{1.0F}, 0.0F), sums[1] + gray,
                L::fma(gray, gray, sums[2])};
      }
    }
    const auto totals = L::sum(sums);
    const float share = 1 / larger(totals[0], 1.0F);
    const float mean = totals[1] * share;
    L::once([&] { *scene = {aperture, mean, larger(totals[2] * share - square(mean), 1.0F)}; });
  }
};

/// One warp. A frame that is unrelated to the last is blank if its texture has gone, as in a flash,
/// and otherwise a cut. Blank frames are passed over, so that one cannot hide a cut.
struct JudgeScene {
  GuideInput input;
  const Census* census;
  Scene* scene;

  [[nodiscard]] FT_INLINE static int count() { return 1; }

  template <class L>
  FT_INLINE void run(int /*item*/) const {
    using namespace threshold;
    // On the coarser level, blur and noise do not pass for a cut; on the finer, a fine pattern.
    const BlockCensus& coarse = census->coarse;
    const auto had = static_cast<float>(coarse.textured_before);
    const auto has = static_cast<float>(coarse.textured_now);
    const bool unrelated =
        coarse.matched_share() < kCutShare && !(census->fine.matched_share() > kPatternShare);
    // A few blocks that fail are a small thing on plain ground, which moved far.
    const bool tells = larger(had, has) >= kTellingShare * static_cast<float>(coarse.all);
    const int blank_before = input.scene_before->blank_frames;
    // What stays plain for long is a scene of its own.
    const bool blank =
        unrelated && tells && has < kBlankShare * had && blank_before < kMaxBlankFrames;
    if (blank && blank_before == 0) hold<L>();
    L::once([&] {
      scene->blank_frames = blank ? blank_before + 1 : 0;
      scene->blind = blank || blank_before > 0;
      scene->cut = unrelated && tells && !blank;
    });
  }

 private:
  /// Keeps the frame before, so that the first after the blank ones can be compared with it.
  template <class L>
  FT_INLINE void hold() const {
    for (int level = input.last.level; level < input.held.levels; ++level) {
      const Plane& from = input.before.level[level];
      const Plane& to = input.held.level[level];
      const int words = to.stride / 8 * larger(to.height, kBlockSide);
      FT_UNROLL_BY(8)
      for (int word = L::first(); word < words; word += L::kStride) {
        reinterpret_cast<std::uint64_t*>(to.origin)[word] =
            reinterpret_cast<const std::uint64_t*>(from.origin)[word];
      }
    }
  }
};

}  // namespace flowtrack::kernels
