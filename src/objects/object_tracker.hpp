#pragma once

#include <map>

#include "device/corners.hpp"
#include "objects/follower.hpp"
#include "tracking/device_context.hpp"

namespace flowtrack {

/// Follows boxes and quads through frames of one size. It takes its arguments on trust.
///
/// A `picture` is a frame in colour, where the device can read it. Only boxes look at it.
class ObjectTracker {
 public:
  ObjectTracker(DeviceContext& context, int width, int height);

  /// Queues the next frame's pyramid, up to kRingSize - 1 ahead of `track`.
  void submit(const Frame& luma);
  /// Follows all objects into the oldest frame that was submitted.
  void track(const Frame& picture, std::vector<TrackedObject>& visible,
             std::vector<LostObject>& lost);
  /// Starts an object, or starts it afresh, in the frame that was last tracked.
  TrackedObject place(const AddedObject& object, const Frame& picture);

  void remove(std::int64_t id);
  [[nodiscard]] std::vector<std::int64_t> ids() const;

 private:
  struct Object {
    std::unique_ptr<objects::Follower> follower;
    Vec2 position;
    int frames_lost = 0;
  };

  [[nodiscard]] kernels::Pyramid last_pyramid() const;

  Device& device_;
  int levels_;
  FrameRing& frames_;
  std::int64_t submitted_ = 0;
  std::int64_t tracked_ = 0;
  double time_ = 0;
  std::map<std::int64_t, Object> objects_;
  // Last, so that its work ends before any memory is freed.
  std::unique_ptr<Stream> stream_ = device_.make_stream();
};

}  // namespace flowtrack
