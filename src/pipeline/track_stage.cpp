#include "pipeline/track_stage.hpp"

#include <fmt/format.h>

#include <set>

#include "render/text.hpp"

namespace flowtrack {
namespace {

std::int64_t first_id_after(std::span<const AddedPoint> points) {
  return points.empty() ? 0 : std::ranges::max(points, {}, &AddedPoint::id).id + 1;
}

TrackerOptions with_room_for(TrackerOptions options, std::span<const AddedPoint> points,
                             bool clicks) {
  std::set<std::int64_t> ids;
  for (const AddedPoint& point : points) ids.insert(point.id);
  options.max_added_points = static_cast<int>(std::min<std::ptrdiff_t>(
      std::ssize(ids) + (clicks ? options.max_added_points : 0), kMaxPoints));
  options.first_id = first_id_after(points);
  return options;
}

}  // namespace

TrackStage::TrackStage(const Settings& settings, Device& device, std::span<const AddedPoint> points,
                       bool draws, Viewer* viewer)
    : settings_{settings},
      points_{points},
      draws_{draws},
      viewer_{viewer},
      lost_{first_id_after(points)},
      device_{device},
      tracker_{context_, with_room_for(settings.tracker, points, viewer != nullptr)},
      renderer_{device, settings.tracker.max_points} {}

void TrackStage::submit(Job& job) {
  for (; placed_ < points_.size() && points_[placed_].frame <= job.input.index; ++placed_) {
    tracker_.place_point(points_[placed_].id, points_[placed_].position);
  }
  if (viewer_ != nullptr) {
    for (const Viewer::Command& command : viewer_->take_commands())
      command(tracker_, settings_.overlay);
  }
  // Anchors check every point against its own look; nothing else can vouch for it after a gap.
  if (job.input.after_gap && !settings_.tracker.anchors) tracker_.restart();
  tracker_.submit(needs_colour() ? job.input.picture.frame() : job.input.tracked());
}

void TrackStage::collect(Job& job) {
  TrackedFrame& result = job.tracked;
  tracker_.collect(result);
  result.index = job.input.index;
  lost_.note(result);
  totals_.rows += std::ssize(result.tracks);
  for (const Event& event : result.events) {
    ++totals_.events[event.kind];
    totals_.tracks += event.kind == EventKind::born ? 1 : 0;
  }
  if (!draws_) return;
  const Frame& picture = job.input.picture.frame();
  renderer_.draw(job.drawing.reshape(picture, device_.host_memory), picture, result,
                 settings_.overlay);
  if (settings_.caption) {
    const std::string line = fmt::format("frame {}   {:.3f} s   {} points", result.index,
                                         result.time, result.tracks.size());
    draw_text(job.drawing.frame(), {&line, 1}, Corner::bottom_left);
  }
}

bool TrackStage::may_drop(std::int64_t index) const {
  return !std::ranges::binary_search(points_, index, {}, &AddedPoint::frame);
}

}  // namespace flowtrack
