// Which levels a deep picture uses, tile by tile.
#pragma once

#include "kernels/image/convert.hpp"

namespace flowtrack::kernels {

inline constexpr int kDeepWhite = 0xFFFF;

/// The levels that all of some 2x2 pixels reach. Both parts are maxima, so it starts as zeros.
struct Reach {
  int below_white = 0;
  int high = 0;

  [[nodiscard]] FT_INLINE int low() const { return kDeepWhite - below_white; }
};

/// It starts as zeros.
struct LevelSurvey {
  static constexpr int kTiles = 16;  ///< each way

  std::array<Reach, std::size_t{kTiles} * kTiles> with_extremes;
  Reach extremes;
  std::array<Reach, std::size_t{kTiles} * kTiles> tiles;  ///< without what is at the extremes
};

/// One item per row of 2x2 blocks and column of tiles.
struct SurveyTiles {
  DeepPlane picture;
  Reach* tiles;
  const Reach* left_out;  ///< may be null

  [[nodiscard]] FT_INLINE int count() const {
    return (picture.bytes.height - 1) * LevelSurvey::kTiles;
  }

  template <class L>
  FT_INLINE void run(int item) const {
    constexpr int kTiles = LevelSurvey::kTiles;
    const int y = item / kTiles;
    const int column = item % kTiles;
    const int columns = picture.bytes.width - 1;
    const int black = left_out != nullptr ? left_out->low() : -1;
    const int white = left_out != nullptr ? left_out->high : -1;
    std::uint16_t low = kDeepWhite;
    std::uint16_t high = 0;
    const int end = (column + 1) * columns / kTiles;
    for (int x = column * columns / kTiles + L::first(); x < end; x += L::kStride) {
      const std::array block{picture.at(x, y), picture.at(x + 1, y), picture.at(x, y + 1),
                             picture.at(x + 1, y + 1)};
      const auto least = smaller(smaller(block[0], block[1]), smaller(block[2], block[3]));
      const auto most = larger(larger(block[0], block[1]), larger(block[2], block[3]));
      low = smaller<std::uint16_t>(low, most == black ? kDeepWhite : most);
      high = larger<std::uint16_t>(high, least == white ? 0 : least);
    }
    Reach& tile = tiles[((y + 1) * kTiles - 1) / (picture.bytes.height - 1) * kTiles + column];
    const Reach found{static_cast<int>(L::maximum(kDeepWhite - low)),
                      static_cast<int>(L::maximum(high))};
    L::once([&] {
      atomic_max(tile.below_white, found.below_white);
      atomic_max(tile.high, found.high);
    });
  }
};

/// One item per tile.
struct FindExtremes {
  LevelSurvey* survey;

  [[nodiscard]] FT_INLINE static int count() { return square(LevelSurvey::kTiles); }

  FT_INLINE void operator()(int tile) const {
    atomic_max(survey->extremes.below_white, survey->with_extremes[tile].below_white);
    atomic_max(survey->extremes.high, survey->with_extremes[tile].high);
  }
};

/// The differences between some neighbours, along the middle of each row of tiles.
struct SampleSteps {
  static constexpr int kPitch = 3;
  DeepPlane picture;
  int* steps;

  [[nodiscard]] FT_INLINE int columns() const { return divide_up(picture.bytes.width - 1, kPitch); }
  [[nodiscard]] FT_INLINE static int count() { return LevelSurvey::kTiles; }

  FT_INLINE void operator()(int column, int row) const {
    const int y = (2 * row + 1) * picture.bytes.height / (2 * LevelSurvey::kTiles);
    steps[row * columns() + column] =
        std::abs(picture.at(kPitch * column + 1, y) - picture.at(kPitch * column, y));
  }
};

}  // namespace flowtrack::kernels
