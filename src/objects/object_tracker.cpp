#include "objects/object_tracker.hpp"

#include <utility>

#include "device/corners.hpp"
#include "objects/box_follower.hpp"
#include "objects/quad_follower.hpp"

namespace flowtrack {

ObjectTracker::ObjectTracker(DeviceContext& context, int width, int height)
    : device_{context.device},
      levels_{kernels::levels_down_to(width, height, 24)},
      frames_{context.pyramids(width, height, levels_, 0, Channel::luma)} {}

void ObjectTracker::submit(const Frame& luma) {
  frames_.build(submitted_, frames_.upload(submitted_, luma, false, *stream_), *stream_);
  ++submitted_;
}

kernels::Pyramid ObjectTracker::last_pyramid() const {
  // Levels that another engine asked for must not change the result.
  return {frames_.pyramid(tracked_ - 1).level, levels_};
}

void ObjectTracker::track(const Frame& picture, std::vector<TrackedObject>& visible,
                          std::vector<LostObject>& lost) {
  ++tracked_;
  const double now = picture.time.value_or(time_ + 1);
  const auto rate = static_cast<float>(1 / (now - std::exchange(time_, now)));
  visible.clear();
  lost.clear();
  stream_->await_pixels(picture);
  for (auto& [id, object] : objects_) {
    const objects::Estimate found = object.follower->follow({last_pyramid(), picture});
    TrackedObject row = object_at(id, found.corners, found.visible ? found.quality : 0);
    const Vec2 before = std::exchange(object.position, row.position);
    if (!found.visible) {
      lost.push_back({row, ++object.frames_lost});
      continue;
    }
    if (std::exchange(object.frames_lost, 0) == 0)
      row.velocity = {rate * (row.position.x - before.x), rate * (row.position.y - before.y)};
    visible.push_back(row);
  }
  if (objects_.empty()) stream_->finish();  // the frame's pixels may now be used again
}

TrackedObject ObjectTracker::place(const AddedObject& object, const Frame& picture) {
  const kernels::Pyramid pyramid = last_pyramid();
  const objects::Shot shot{pyramid, picture};
  const kernels::Quad corners = as_quad(object.corners);
  std::unique_ptr<objects::Follower> follower;
  if (object.shape == Shape::box) {
    follower = std::make_unique<objects::BoxFollower>(device_, *stream_, shot, corners);
  } else {
    follower = std::make_unique<objects::QuadFollower>(device_, *stream_, shot, corners);
  }
  stream_->finish();
  const TrackedObject row = object_at(object.id, corners, 1);
  objects_[object.id] = {std::move(follower), row.position};
  return row;
}

void ObjectTracker::remove(std::int64_t id) {
  stream_->finish();
  objects_.erase(id);
}

std::vector<std::int64_t> ObjectTracker::ids() const {
  std::vector<std::int64_t> ids;
  ids.reserve(objects_.size());
  for (const auto& [id, object] : objects_) ids.push_back(id);
  return ids;
}

}  // namespace flowtrack
