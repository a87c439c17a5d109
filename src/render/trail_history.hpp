#pragma once

#include <unordered_map>
#include <vector>

#include "device/device.hpp"
#include "flowtrack/tracker.hpp"
#include "kernels/drawing/overlay.hpp"

namespace flowtrack {

/// Where each visible point has been, in a device's memory. An event or a gap ends a trail.
class TrailHistory {
 public:
  explicit TrailHistory(Device& device) : device_{device} {}

  /// Queues the next frame's positions, once the work on the last is done. Trails that are to reach
  /// further back than any before start afresh.
  kernels::Trails extend(const TrackedFrame& tracked, int reach, Stream& stream);

 private:
  struct Trail {
    int slot = 0;
    int length = 0;
    bool goes_on = false;
  };

  void reserve(std::size_t slots, int kept, Stream& stream);

  Device& device_;
  std::unordered_map<std::int64_t, Trail> by_id_;
  std::vector<int> free_slots_;
  int kept_ = 0;
  int newest_ = 0;
  Buffer<kernels::Vec2> history_;
  Buffer<kernels::Mark> host_marks_;
  Buffer<kernels::Mark> marks_;
};

}  // namespace flowtrack
