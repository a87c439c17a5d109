// Patches: the stored pixels around a point, by which it is found in another frame.
#pragma once

#include "kernels/image/view.hpp"
#include "kernels/points/thresholds.hpp"

namespace flowtrack::kernels {

inline constexpr int kWindowSteps = 6;  ///< samples per lane
inline constexpr int kAnchorSteps = 12;
inline constexpr int kContextSteps = 4;
inline constexpr int kCoreSteps = 2;

inline constexpr int kContextRadius = 8;
inline constexpr int kMaxPatchRadius = 15;
inline constexpr float kMaxStretch = 3;
/// How far outside a level a patch's point may stray, in that level's pixels.
inline constexpr float kPatchSlack = 2;
static_assert(kMaxStretch * (kMaxPatchRadius + 1) + kPatchSlack + 8 < kMargin,
              "a warped patch can be read");

/// Where a patch's samples lie: whole pixels of a disc, its core first. The weights sum to one.
template <int Steps>
struct Disc {
  std::array<PerLane, Steps> x{};
  std::array<PerLane, Steps> y{};
  std::array<PerLane, Steps> weight{};
};

struct Discs {
  Disc<kWindowSteps> window;    ///< from one frame to the next
  Disc<kAnchorSteps> anchor;    ///< against a stored look
  Disc<kContextSteps> context;  ///< for searches, a level higher
  /// Where a point's supporters stand: evenly all round, and further apart further out.
  PerLane spiral_x{};
  PerLane spiral_y{};
};

/// `window` is the diameter of the first disc, in pixels.
Discs make_discs(int window);

/// It is cut at whole pixels, so it is never interpolated; the point lies near its centre.
template <class L, int Steps>
struct Patch {
  static constexpr int kSteps = Steps;
  Vec2 point;      ///< from the centre
  float gray = 0;  ///< at the point
  /// A word each: the gray level, both central differences, and the support.
  std::array<typename L::Int, Steps> samples;

  template <class>
  [[nodiscard]] FT_INLINE typename L::Int word(int step) const {
    return samples[step];
  }
};

/// The same in memory.
template <int Steps>
struct StoredPatch {
  static constexpr int kSteps = Steps;
  Vec2 point;
  float gray = 0;
  std::array<std::array<int, kLanes>, Steps> samples;

  template <class L>
  [[nodiscard]] FT_INLINE typename L::Int word(int step) const {
    return L::load(samples[step].data());
  }

  template <class L>
  FT_INLINE void store(const Patch<L, Steps>& patch) {
    FT_UNROLL
    for (int step = 0; step < Steps; ++step) L::store(patch.samples[step], samples[step].data());
    L::once([&] {
      point = patch.point;
      gray = patch.gray;
    });
  }
};

template <class L>
struct PatchSample {
  using Float = typename L::Float;

  /// `by_support` is the share of the weight that hangs on the support.
  template <class AnyPatch>
  FT_INLINE PatchSample(const AnyPatch& patch, const Disc<AnyPatch::kSteps>& disc, int step,
                        float by_support)
      : word{patch.template word<L>(step)},
        x{L::load(disc.x[step].data())},
        y{L::load(disc.y[step].data())},
        weight{L::select(support() >= 1.0F,
                         L::load(disc.weight[step].data()) *
                             L::fma(support(), by_support / kFullSupport, 1 - by_support),
                         0.0F)} {}

  [[nodiscard]] FT_INLINE Float gray() const { return L::byte(word, 0); }
  [[nodiscard]] FT_INLINE Float half_slope_x() const { return half_slope(1); }
  [[nodiscard]] FT_INLINE Float half_slope_y() const { return half_slope(2); }

  /// `support` is zero outside the picture.
  FT_INLINE static typename L::Int pack(const Float& gray, const Float& dx, const Float& dy,
                                        const Float& support) {
    const auto difference = [](const Float& d) {
      return L::to_int(clamp_lanes<L>(d + 128.0F, 0, 255));
    };
    return L::to_int(gray) + (difference(dx) << 8) + (difference(dy) << 16) +
           (L::to_int(support) << 24);
  }

  static constexpr float kFullSupport = 127;

  typename L::Int word;
  Float x;
  Float y;
  Float weight;

 private:
  [[nodiscard]] FT_INLINE Float support() const { return L::byte(word, 3); }
  [[nodiscard]] FT_INLINE Float half_slope(int byte) const {
    return L::fma(L::byte(word, byte), 0.25F, -32.0F);
  }
};

/// Cuts a patch around `position`, which is in pixels of the full size.
///
/// A sample's support is how likely it is to lie on the point's own surface. It falls with its
/// difference from the point's gray level, much as an exponential does.
template <class L, int Steps>
FT_INLINE Patch<L, Steps> cut_patch(const View& view, Vec2 position, const Disc<Steps>& disc) {
  using Float = typename L::Float;
  const Vec2 point = view.scale * position;
  const Vec2 centre{std::floor(point.x + 0.5F), std::floor(point.y + 0.5F)};
  Patch<L, Steps> patch{point - centre, bilinear(view.plane, point)};
  FT_UNROLL_BY(2)
  for (int step = 0; step < Steps; ++step) {
    const Float x = L::load(disc.x[step].data()) + centre.x;
    const Float y = L::load(disc.y[step].data()) + centre.y;
    const auto rows = L::template gather_rows<3>(view.plane, L::to_int(x) - 1, L::to_int(y) - 1);
    const Float gray = L::byte(rows[1], 1);
    const Float base =
        L::fma(abs_lanes<L>(gray - patch.gray), 0.3F / threshold::kSupportTolerance, 1.0F);
    const Float support =
        L::fma(rough_reciprocal<L>(square(square(base))), PatchSample<L>::kFullSupport - 1, 1.0F);
    patch.samples[step] = PatchSample<L>::pack(
        gray, L::byte(rows[1], 2) - L::byte(rows[1], 0), L::byte(rows[2], 1) - L::byte(rows[0], 1),
        L::select(view.aperture.covers<L>(x, y), support, 0.0F));
  }
  return patch;
}

}  // namespace flowtrack::kernels
