#include "flowtrack/tracks.hpp"

#include <algorithm>

namespace flowtrack {

void Tracks::add(const TrackedFrame& frame) {
  std::vector<std::int64_t> ids;
  for (const Track& track : frame.tracks) ids.push_back(track.id);
  for (const Event& event : frame.events) ids.push_back(event.id);
  std::ranges::sort(ids);
  for (const std::int64_t id : ids) {
    auto& [first, last] = spans_.try_emplace(id, frame.index, frame.index).first->second;
    first = std::min(first, frame.index);
    last = std::max(last, frame.index);
  }

  const auto merge = [&]<class Row>(std::vector<Row>& rows, std::vector<Row> newer) {
    std::erase_if(rows, [&](const Row& row) { return std::ranges::binary_search(ids, row.id); });
    rows.insert(rows.end(), newer.begin(), newer.end());
    std::ranges::stable_sort(rows, {}, &Row::id);
  };
  TrackedFrame& kept = frames_[frame.index];
  kept.index = frame.index;
  kept.time = frame.time;
  merge(kept.tracks, frame.tracks);
  merge(kept.events, frame.events);
  for (const TrackedObject& object : frame.objects) {
    std::erase_if(kept.objects, [&](const TrackedObject& old) { return old.id == object.id; });
    kept.objects.insert(std::ranges::lower_bound(kept.objects, object.id, {}, &TrackedObject::id),
                        object);
  }
}

void Tracks::erase(std::int64_t id) {
  const auto span = spans_.extract(id);
  if (!span) return;
  const auto is_its = [id](const auto& row) { return row.id == id; };
  const auto end = frames_.upper_bound(span.mapped().second);
  for (auto frame = frames_.find(span.mapped().first); frame != end; ++frame) {
    std::erase_if(frame->second.tracks, is_its);
    std::erase_if(frame->second.events, is_its);
  }
}

std::vector<std::int64_t> Tracks::ids() const {
  std::vector<std::int64_t> ids;
  ids.reserve(spans_.size());
  for (const auto& [id, span] : spans_) ids.push_back(id);
  return ids;
}

const Track* Tracks::find(std::int64_t frame, std::int64_t id) const {
  const auto found = frames_.find(frame);
  if (found == frames_.end()) return nullptr;
  const auto track = std::ranges::lower_bound(found->second.tracks, id, {}, &Track::id);
  return track != found->second.tracks.end() && track->id == id ? &*track : nullptr;
}

std::vector<Sighting> Tracks::trajectory(std::int64_t id) const {
  std::vector<Sighting> sightings;
  const auto span = spans_.find(id);
  if (span == spans_.end()) return sightings;
  const auto end = frames_.upper_bound(span->second.second);
  for (auto frame = frames_.find(span->second.first); frame != end; ++frame) {
    if (const Track* track = find(frame->first, id))
      sightings.push_back({frame->first, frame->second.time, *track});
  }
  return sightings;
}

}  // namespace flowtrack
