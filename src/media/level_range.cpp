#include "media/level_range.hpp"

#include <algorithm>
#include <vector>

#include "kernels/image/steps.hpp"

namespace flowtrack::media {
namespace {

using kernels::kDeepWhite;
using kernels::LevelSurvey;

/// A few tiles may hold glints.
constexpr std::size_t kTilesPerGlintTile = 32;
/// White noise spans about three times the step between neighbours, and a scene far more.
constexpr int kLeastStepsInAScene = 6;

int ranked(std::vector<int>& values, std::size_t rank) {
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
  return values[rank];
}

/// With the median difference between neighbours.
std::pair<LevelSurvey, int> survey(const kernels::DeepPlane& luma, Workspace& workspace) {
  std::vector<int> steps(std::size_t{1} * kernels::SampleSteps{luma}.columns() *
                         LevelSurvey::kTiles);
  if (const std::size_t bytes = sizeof(LevelSurvey) + steps.size() * sizeof(int);
      workspace.scratch.size() < bytes)
    workspace.scratch = workspace.device.memory.allocate<std::uint8_t>(bytes);
  auto* found = reinterpret_cast<LevelSurvey*>(workspace.scratch.data());
  auto* found_steps = reinterpret_cast<int*>(found + 1);

  Stream& stream = *workspace.stream;
  stream.clear(found, sizeof *found);
  stream.run(kernels::SurveyTiles{luma, found->with_extremes.data(), nullptr});
  stream.run(kernels::FindExtremes{found});
  stream.run(kernels::SurveyTiles{luma, found->tiles.data(), &found->extremes});
  stream.run(kernels::SampleSteps{luma, found_steps});
  LevelSurvey result;
  stream.copy(&result, found, 1);
  stream.copy(steps.data(), found_steps, steps.size());
  stream.finish();
  return {result, ranked(steps, (steps.size() - 1) / 2)};
}

}  // namespace

LevelRange measure_levels(const kernels::DeepPlane& luma, Workspace& workspace) {
  if (luma.bytes.width < 2 || luma.bytes.height < 2)
    return {{0, kDeepWhite}, {0, kDeepWhite}, {0, kDeepWhite}};
  const auto [found, step] = survey(luma, workspace);
  const LevelSpan extremes{found.extremes.low(), found.extremes.high};
  std::vector<int> lows;
  std::vector<int> highs;
  for (const kernels::Reach& tile : found.tiles) {
    lows.push_back(tile.low());
    highs.push_back(tile.high);
  }
  const std::size_t glints = lows.size() / kTilesPerGlintTile;
  const LevelSpan scene{ranked(lows, glints), ranked(highs, highs.size() - 1 - glints)};
  // Single pixels go a little beyond what four reach.
  const auto widened = [by = step](LevelSpan span) {
    return LevelSpan{std::max(span.low - by, 0),
                     std::min(std::max(span.low, span.high) + by, kDeepWhite)};
  };
  const bool is_a_scene = scene.size() > kLeastStepsInAScene * step;
  return {widened(extremes),
          widened(is_a_scene ? scene : extremes),
          {ranked(lows, lows.size() / 2), ranked(highs, highs.size() / 2)}};
}

}  // namespace flowtrack::media
