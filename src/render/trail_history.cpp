#include "render/trail_history.hpp"

#include <bit>
#include <utility>

#include "kernels/drawing/steps.hpp"

namespace flowtrack {

kernels::Trails TrailHistory::extend(const TrackedFrame& tracked, int reach, Stream& stream) {
  constexpr int kGoldenStep = 97;  // successive ids land far apart on the wheel
  const int kept = std::max({reach + 1, kernels::InkTrails::kMotionFrames + 1, kept_});
  // Trails that end in this frame give up their slots only after it.
  const std::size_t slots = by_id_.size() + tracked.tracks.size();
  if (kept > kept_ || slots > marks_.size()) reserve(std::bit_ceil(slots), kept, stream);

  for (const Event& event : tracked.events) {
    if (const auto found = by_id_.find(event.id); found != by_id_.end()) found->second.length = 0;
  }
  int count = 0;
  for (const Track& track : tracked) {
    const auto [found, is_new] = by_id_.try_emplace(track.id, Trail{free_slots_.back()});
    if (is_new) free_slots_.pop_back();
    Trail& trail = found->second;
    trail = {trail.slot, std::min(trail.length + 1, kept_), true};
    host_marks_.data()[count++] = {
        {track.position.x, track.position.y},
        trail.slot,
        trail.length,
        static_cast<std::uint8_t>(track.id % kernels::Palette::kSize * kGoldenStep),
        track.added};
  }
  for (auto each = by_id_.begin(); each != by_id_.end();) {
    const bool goes_on = std::exchange(each->second.goes_on, false);
    if (!goes_on) free_slots_.push_back(each->second.slot);
    each = goes_on ? std::next(each) : by_id_.erase(each);
  }

  newest_ = (newest_ + 1) % kept_;
  const kernels::Trails trails{marks_.data(), count, history_.data(), kept_, newest_};
  stream.copy(marks_.data(), host_marks_.data(), count);
  stream.run(kernels::ExtendTrails{trails});
  return trails;
}

void TrailHistory::reserve(std::size_t slots, int kept, Stream& stream) {
  slots = std::max(slots, marks_.size());
  auto history = device_.memory.allocate<kernels::Vec2>(slots * kept);
  if (kept == kept_) {
    stream.copy(history.data(), history_.data(), history_.size());
    stream.finish();
  } else {
    for (auto& [id, trail] : by_id_) trail.length = 0;
  }
  for (auto slot = marks_.size(); slot < slots; ++slot)
    free_slots_.push_back(static_cast<int>(slot));
  kept_ = kept;
  history_ = std::move(history);
  host_marks_ = device_.host_memory.allocate<kernels::Mark>(slots);
  marks_ = device_.memory.allocate<kernels::Mark>(slots);
}

}  // namespace flowtrack
