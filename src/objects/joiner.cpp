#include "objects/joiner.hpp"

#include <algorithm>

#include <utility>
#include "device/corners.hpp"

namespace flowtrack {
namespace {

kernels::Vec2 place_of(const auto& row) { return {row.position.x, row.position.y}; }

float reach_of(const Track& /*track*/, float tolerance) { return tolerance; }
float reach_of(const TrackedObject& object, float /*tolerance*/) {
  return length(sides_of(as_quad(object.corners))) / 4;
}

Track blend(Track a, const Track& b, float share_of_b) {
  a.position = std::bit_cast<Vec2>(mix(place_of(a), place_of(b), share_of_b));
  a.quality = kernels::mix(a.quality, b.quality, share_of_b);
  return a;
}

TrackedObject blend(const TrackedObject& a, const TrackedObject& b, float share_of_b) {
  kernels::Quad corners = as_quad(a.corners);
  for (int i = 0; i < 4; ++i) corners[i] = mix(corners[i], as_quad(b.corners)[i], share_of_b);
  return object_at(a.id, corners, kernels::mix(a.quality, b.quality, share_of_b));
}

}  // namespace

template <class Row>
std::optional<Row> Joiner<Row>::choose(Course& course, const Row* forward,
                                       const Lead<Row>& lead) const {
  if (lead.is_marked) {
    course = {course.position, course.is_born, 0};
    return lead.row;
  }
  if (course.frames_since_mark >= 0) {
    ++course.frames_since_mark;
    course.doubt += doubt_of(forward != nullptr ? forward->quality : 0);
  }
  if (forward == nullptr) return lead.frames_lost == 0 ? std::optional{lead.row} : std::nullopt;
  if (lead.frames_lost > 0) return course.is_confirmed ? std::nullopt : std::optional{*forward};
  if (within(place_of(*forward), place_of(lead.row), reach_of(*forward, tolerance_))) {
    course.is_confirmed = course.is_confirmed || course.frames_since_mark == 1;
    return blend(*forward, lead.row, course.doubt / (course.doubt + lead.doubt));
  }
  return course.is_confirmed || lead.doubt < course.doubt ? lead.row : *forward;
}

template <class Row>
void Joiner<Row>::join(std::vector<Row>& rows, std::span<const Lead<Row>> leads, double interval,
                       std::vector<Event>& events) {
  const auto has_lead = [&](const auto& each) {
    return std::ranges::binary_search(leads, each.id, {},
                                      [](const Lead<Row>& lead) { return lead.row.id; });
  };
  std::map<std::int64_t, Row> forward;
  std::map<std::int64_t, EventKind> losses;
  for (const Row& row : rows) {
    if (has_lead(row)) forward[row.id] = row;
  }
  for (const Event& event : events) {
    if (event.kind > EventKind::corrected) losses[event.id] = event.kind;
  }
  std::erase_if(rows, has_lead);
  std::erase_if(events, has_lead);

  std::vector<Row> joined;
  for (const Lead<Row>& lead : leads) {
    const std::int64_t id = lead.row.id;
    Course& course = courses_[id];
    const bool is_correction = lead.is_marked && course.frames_since_mark >= 0;
    std::optional<Row> row = choose(course, forward.contains(id) ? &forward[id] : nullptr, lead);
    const std::optional<Vec2> before =
        std::exchange(course.position, row ? std::optional{row->position} : std::nullopt);
    if (!row) {
      if (before) events.push_back({id, losses.contains(id) ? losses[id] : lead.loss});
      continue;
    }
    const Vec2 from = before.value_or(row->position);
    const auto rate = static_cast<float>(1 / interval);
    row->velocity = {rate * (row->position.x - from.x), rate * (row->position.y - from.y)};
    joined.push_back(*row);
    if (!std::exchange(course.is_born, true)) {
      events.push_back({id, EventKind::born});
    } else if (is_correction || !before) {
      events.push_back({id, is_correction ? EventKind::corrected : EventKind::recovered});
    }
  }
  rows.insert(rows.begin(), joined.begin(), joined.end());
}

template class Joiner<Track>;
template class Joiner<TrackedObject>;

}  // namespace flowtrack
