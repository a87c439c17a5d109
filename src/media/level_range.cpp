#include "media/level_range.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

namespace flowtrack::media {
namespace {

constexpr int kWhite = 0xFFFF;
/// The picture is judged in this many tiles each way, of which a few may hold glints.
constexpr int kTiles = 16;
constexpr std::size_t kTilesPerGlintTile = 32;
/// White noise spans about three times the step between neighbours, and a scene far more.
constexpr int kLeastStepsInAScene = 6;

int ranked(std::vector<int>& values, std::size_t rank) {
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
  return values[rank];
}

/// The median difference between neighbours, along a few rows.
int usual_step(const cv::Mat_<std::uint16_t>& picture) {
  std::vector<int> steps{0};
  for (int tile = 0; tile < kTiles; ++tile) {
    const std::uint16_t* row = picture[(2 * tile + 1) * picture.rows / (2 * kTiles)];
    for (int x = 1; x < picture.cols; x += 3) steps.push_back(std::abs(row[x] - row[x - 1]));
  }
  return ranked(steps, steps.size() / 2);
}

/// The levels that all of some 2x2 pixels reach, but for those at the ends of `clipped`. `low` is
/// above `high` if there are none.
LevelSpan span_of(const cv::Mat_<std::uint16_t>& picture, cv::Rect tile, LevelSpan clipped) {
  std::uint16_t low = kWhite;
  std::uint16_t high = 0;
  for (int y = tile.y; y < tile.br().y; ++y) {
    const std::uint16_t* above = picture[y];
    const std::uint16_t* below = picture[y + 1];
    for (int x = tile.x; x < tile.br().x; ++x) {
      const auto least =
          std::min(std::min(above[x], above[x + 1]), std::min(below[x], below[x + 1]));
      const auto most =
          std::max(std::max(above[x], above[x + 1]), std::max(below[x], below[x + 1]));
      low = std::min<std::uint16_t>(low, most == clipped.low ? kWhite : most);
      high = std::max<std::uint16_t>(high, least == clipped.high ? 0 : least);
    }
  }
  return {low, high};
}

}  // namespace

LevelRange measure_levels(const AVFrame& deep) {
  const cv::Mat_<std::uint16_t> picture{deep.height, deep.width,
                                        reinterpret_cast<std::uint16_t*>(deep.data[0]),
                                        static_cast<std::size_t>(deep.linesize[0])};
  const cv::Size blocks{deep.width - 1, deep.height - 1};
  if (blocks.empty()) return {{0, kWhite}, {0, kWhite}, {0, kWhite}};
  const LevelSpan extremes = span_of(picture, {{}, blocks}, {-1, -1});
  const auto corner = [&](int column, int row) {
    return cv::Point{column * blocks.width / kTiles, row * blocks.height / kTiles};
  };
  std::vector<int> lows;
  std::vector<int> highs;
  for (int row = 0; row < kTiles; ++row) {
    for (int column = 0; column < kTiles; ++column) {
      const LevelSpan tile =
          span_of(picture, {corner(column, row), corner(column + 1, row + 1)}, extremes);
      lows.push_back(tile.low);
      highs.push_back(tile.high);
    }
  }
  const std::size_t glints = lows.size() / kTilesPerGlintTile;
  const LevelSpan scene{ranked(lows, glints), ranked(highs, highs.size() - 1 - glints)};
  // Single pixels go a little beyond what four reach.
  const int step = usual_step(picture);
  const auto widened = [&](LevelSpan span) {
    return LevelSpan{std::max(span.low - step, 0),
                     std::min(std::max(span.low, span.high) + step, kWhite)};
  };
  const bool is_a_scene = scene.size() > kLeastStepsInAScene * step;
  return {widened(extremes),
          widened(is_a_scene ? scene : extremes),
          {ranked(lows, lows.size() / 2), ranked(highs, highs.size() / 2)}};
}

}  // namespace flowtrack::media
