#include "tracking/flow_engine.hpp"

#include <algorithm>

#include "kernels/dense/steps.hpp"

namespace flowtrack {
namespace {

namespace k = kernels;
using Vectors = k::Field<k::Vec2>;

constexpr int kLeastSide = 6;   ///< of the top level
constexpr int kReachAbove = 4;  ///< two patches, in pixels of the level above
constexpr int kSweeps = 3;

int levels_for(int width, int height) {
  int levels = 1;
  while (levels < k::kMaxLevels && std::min(width, height) >> levels >= kLeastSide) ++levels;
  return levels;
}

}  // namespace

FlowEngine::FlowEngine(Device& device, int width, int height, bool validity)
    : frames_{device, width, height, levels_for(width, height), 0}, stream_{device.make_stream()} {
  memory_ = Arena{device.memory, [&](Arena& arena) { lay_out(arena, validity); }};
}

void FlowEngine::lay_out(Arena& arena, bool validity) {
  const k::Plane& base = frames_.pyramid(0).level[0];
  const k::Plane& half = frames_.pyramid(0).level[1];
  const std::size_t pixels = std::size_t{1} * base.width * base.height;
  for (Slot& slot : slots_)
    slot = {arena.take<k::Vec2>(pixels), validity ? arena.take<std::uint8_t>(pixels) : nullptr};
  backward_ = validity ? arena.take<k::Vec2>(pixels) : nullptr;
  coarse_ = arena.take<k::Vec2>(std::size_t{1} * half.width * half.height);
  for (k::Vec2*& patches : patches_) {
    patches = arena.take<k::Vec2>(std::size_t{1} * k::patches_along(base.width) *
                                  k::patches_along(base.height));
  }
  overlaid_ = arena.take<k::Overlaid>(pixels);
  terms_ = arena.take<k::DataTerm>(pixels);
}

FlowEngine::Queued FlowEngine::submit(const Frame& frame) {
  const std::int64_t index = index_++;
  frames_.build(index, frames_.upload(index, frame, false, *stream_), *stream_);
  if (index == 0) return {nullptr, nullptr, *stream_};
  const Slot& slot = slots_[index % kRingSize];
  estimate(frames_.pyramid(index - 1), frames_.pyramid(index), slot.vectors);
  if (slot.valid != nullptr) {
    estimate(frames_.pyramid(index), frames_.pyramid(index - 1), backward_);
    stream_->run(k::CheckBothWays{{slot.vectors, frame.width, frame.height},
                                  {backward_, frame.width, frame.height},
                                  slot.valid});
  }
  return {slot.vectors, slot.valid, *stream_};
}

void FlowEngine::estimate(const k::Pyramid& from, const k::Pyramid& to, k::Vec2* result) {
  Vectors flow;
  for (int level = from.levels - 1; level >= 0; --level) {
    const k::Plane& first = from.level[level];
    const k::Plane& second = to.level[level];
    const Vectors patches = search(first, second, flow, level);
    flow = {level == 0 ? result : coarse_, first.width, first.height};
    stream_->run(k::BlendPatches{first, second, patches, flow});
    refine(first, second, flow, level);
  }
}

Vectors FlowEngine::search(const k::Plane& from, const k::Plane& to, Vectors above, int level) {
  Vectors patches{patches_[0], k::patches_along(from.width), k::patches_along(from.height)};
  Vectors spare{patches_[1], patches.width, patches.height};
  stream_->run(k::SearchPatches{from, to, above, patches, true, kReachAbove});
  for (int reach = level == 0 ? 1 : 2; reach > 0; reach /= 2) {
    stream_->run(k::SearchPatches{from, to, patches, spare, false, reach});
    std::swap(patches, spare);
  }
  return patches;
}

void FlowEngine::refine(const k::Plane& from, const k::Plane& to, Vectors flow, int level) {
  const k::Field<k::Overlaid> overlaid{overlaid_, flow.width, flow.height};
  const k::Field<k::DataTerm> terms{terms_, flow.width, flow.height};
  // The full size costs three times the rest together, and starts nearest to the answer.
  for (int round = 0; round < (level == 0 ? 2 : 3); ++round) {
    stream_->run(k::WarpPicture{from, to, flow, overlaid});
    stream_->run(k::LineariseFlow{flow, overlaid, terms});
    for (int sweep = 0; sweep < 2 * kSweeps; ++sweep)
      stream_->run(k::RelaxFlow{terms, flow, sweep % 2});
  }
}

}  // namespace flowtrack
