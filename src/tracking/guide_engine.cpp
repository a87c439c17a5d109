#include "tracking/guide_engine.hpp"

#include <algorithm>

#include "kernels/points/steps.hpp"

namespace flowtrack {
namespace {

kernels::BlockField take_field(Arena& arena, const kernels::Pyramid& pyramid, int level) {
  const auto along = [](int side) {
    return std::max(side - kernels::kBlockSide, 0) / kernels::kBlockPitch + 1;
  };
  const int columns = along(pyramid.level[level].width);
  const int rows = along(pyramid.level[level].height);
  const std::size_t room = columns * rows + kernels::kLanes;
  return {arena.take<float>(room), arena.take<float>(room), columns, rows, level};
}

}  // namespace

GuideEngine::GuideEngine(Device& device, const Plan& plan, const FrameRing& frames, Stream& stream)
    : plan_{plan}, frames_{frames} {
  memory_ = Arena{device.memory, [&](Arena& arena) { lay_out(arena); }};
  const kernels::Scene scene{kernels::whole_picture(frames.pyramid(0).level[0])};
  for (const Slot& slot : slots_) stream.copy(slot.scene, &scene, 1);
  stream.finish();
}

void GuideEngine::lay_out(Arena& arena) {
  for (Slot& slot : slots_) slot.scene = arena.take<kernels::Scene>(1);
  if (!plan_.settings.anchors) return;
  const kernels::Pyramid& pyramid = frames_.pyramid(0);
  const int finest = plan_.guide_level;
  const int top = plan_.guide_top_level;
  for (Slot& slot : slots_) slot.guide = take_field(arena, pyramid, finest);
  // The search is followed by a round on each level, and a second on the last.
  rounds_ = {take_field(arena, pyramid, top)};
  for (int level = top; level >= finest; --level)
    rounds_.push_back(take_field(arena, pyramid, level));

  const kernels::Plane& base = pyramid.level[finest];
  const kernels::Pyramid held = take_pyramid(arena, base.width, base.height, top - finest + 1);
  std::copy_n(held.level.begin(), held.levels, &held_.level[finest]);
  held_.levels = top + 1;
}

void GuideEngine::submit(std::int64_t index, kernels::Census* census, Stream& stream) const {
  namespace k = kernels;
  const Slot& now = slot(index);
  const k::GuideInput input{frames_.pyramid(index - 1), frames_.pyramid(index), held_,
                            scene(index - 1), guide(index - 1)};
  stream.run(k::Beside<k::SurveyScene, k::SearchBlocks>{
      {input, plan_.settings.working_level, plan_.guide_top_level, now.scene},
      {input, rounds_.front()}});
  const int coarse = std::min(plan_.guide_level + 1, plan_.guide_top_level);
  for (std::size_t i = 1; i < rounds_.size(); ++i) {
    const int level = rounds_[i].level;
    k::BlockCensus* counts = level == coarse  ? &census->coarse
                             : level < coarse ? &census->fine
                                              : nullptr;
    stream.run(k::RefineBlocks{input, rounds_[i - 1], rounds_[i], counts});
  }
  stream.run(k::Beside<k::JudgeScene, k::RefineBlocks>{
      {input, census, now.scene}, {input, rounds_.back(), now.guide, nullptr}});
}

}  // namespace flowtrack
