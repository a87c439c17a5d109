// Tracking in one colour channel instead of luma.
#pragma once

#include "kernels/points/state.hpp"

namespace flowtrack::kernels {

/// Luma, red, green and blue, as in the public Channel.
inline constexpr int kChannels = 4;

/// A channel as a weighted sum of a picture's three components, in kBits fraction bits.
struct Mixture {
  static constexpr int kBits = 12;
  std::array<int, 3> weights{};
  int bias = 0;
};

/// A caller's picture in any colour format.
struct ColourPicture {
  struct Component {
    const std::uint8_t* origin = nullptr;
    std::ptrdiff_t stride = 0;
    std::ptrdiff_t step = 1;  ///< from one sample to the next
    int halvings = 0;

    /// Four times its value. Halved samples are interpolated, or their blocks would hold points.
    [[nodiscard]] FT_INLINE int at(int x, int y, int width, int height) const {
      if (halvings == 0) return 4 * origin[y * stride + x * step];
      const std::uint8_t* upper = origin + y / 2 * stride;
      const std::uint8_t* lower = origin + smaller(y + 1, height - 1) / 2 * stride;
      const std::ptrdiff_t left = x / 2 * step;
      const std::ptrdiff_t right = smaller(x + 1, width - 1) / 2 * step;
      return upper[left] + upper[right] + lower[left] + lower[right];
    }
  };

  std::array<Component, 3> components;
  std::array<Mixture, kChannels> mixtures;
  int width = 0;
  int height = 0;

  [[nodiscard]] FT_INLINE int gray(const Mixture& mixture, int x, int y) const {
    int sum = 4 * mixture.bias;
    FT_UNROLL
    for (int i = 0; i < 3; ++i) sum += mixture.weights[i] * components[i].at(x, y, width, height);
    return clamp(sum >> (Mixture::kBits + 2), 0, 255);
  }
};

/// One item per run of pixels in a row.
struct MixChannel {
  ColourPicture picture;
  const int* channel;
  Plane gray;

  static constexpr int kRun = 8;

  [[nodiscard]] FT_INLINE int count() const { return divide_up(gray.width, kRun) * gray.height; }

  FT_INLINE void operator()(int item) const {
    const int runs = divide_up(gray.width, kRun);
    const int first = item % runs * kRun;
    const int y = item / runs;
    const Mixture mixture = picture.mixtures[*channel];
    for (int x = first; x < smaller(first + kRun, gray.width); ++x)
      *gray.at(x, y) = static_cast<std::uint8_t>(picture.gray(mixture, x, y));
  }
};

/// One warp: the channel with the most contrast around the points that are placed in this frame or,
/// if there are none, all over the picture.
struct ChooseChannel {
  ColourPicture picture;
  State state;
  int* channel;

  [[nodiscard]] FT_INLINE static int count() { return 1; }

  template <class L>
  FT_INLINE void run(int /*item*/) const {
    int best = 0;
    float most = 0;
    FT_NO_UNROLL
    for (int each = 0; each < kChannels; ++each) {
      const float contrast = (each == 0 ? threshold::kLumaFavour : 1) * total_contrast<L>(each);
      if (contrast > most) best = each;
      most = larger(most, contrast);
    }
    L::once([&] {
      state.tally->channel_changed = best != *channel;
      *channel = best;
    });
  }

 private:
  template <class L>
  [[nodiscard]] FT_INLINE float total_contrast(int each) const {
    constexpr int kGridSide = 8;
    float total = 0;
    int places = 0;
    for (int i = 0; i < state.request_count;
         i += divide_up(state.request_count, square(kGridSide))) {
      if (state.requests[i].kind == Request::Kind::remove) continue;
      total += contrast_around<L>(state.requests[i].position, each);
      ++places;
    }
    for (int i = 0; places == 0 && i < square(kGridSide); ++i) {
      const Vec2 place = as_vec2((2 * (i % kGridSide) + 1) * picture.width,
                                 (2 * (i / kGridSide) + 1) * picture.height);
      total += contrast_around<L>(0.5F / kGridSide * place, each);
    }
    return total;
  }

  /// The standard deviation over about an anchor and its context.
  template <class L>
  [[nodiscard]] FT_INLINE float contrast_around(Vec2 place, int each) const {
    constexpr int kSide = 16;
    const int step = 3 << state.settings.working_level;
    int sum = 0;
    int squares = 0;
    for (int i = L::first(); i < square(kSide); i += L::kStride) {
      const int x = nearest_int(place.x) + (i % kSide - kSide / 2) * step;
      const int y = nearest_int(place.y) + (i / kSide - kSide / 2) * step;
      const int gray = picture.gray(picture.mixtures[each], clamp(x, 0, picture.width - 1),
                                    clamp(y, 0, picture.height - 1));
      sum += gray;
      squares += gray * gray;
    }
    const float mean = static_cast<float>(L::total(sum)) / square(kSide);
    return std::sqrt(
        larger(static_cast<float>(L::total(squares)) / square(kSide) - square(mean), 0.0F));
  }
};

}  // namespace flowtrack::kernels
