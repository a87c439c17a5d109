#pragma once

#include "flowtrack/tracker.hpp"
#include "tracking/frame_clock.hpp"
#include "tracking/point_engine.hpp"

namespace flowtrack {

/// What Tracker documents, on somebody else's device and without drawing. It checks every frame and
/// request, so that nothing below it has to.
class PointTracker {
 public:
  PointTracker(DeviceContext& context, const TrackerOptions& options);

  /// The caller keeps to Tracker::kMaxInFlight.
  void submit(const Frame& frame);
  void collect(TrackedFrame& result);
  [[nodiscard]] int in_flight() const { return static_cast<int>(submitted_ - collected_); }

  void add_point(Vec2 position, bool from_last_frame);
  void place_point(std::int64_t id, Vec2 position);
  void remove_point(std::int64_t id);
  void restart() { requests_.restart(); }
  void set_mask(const Frame& mask);

 private:
  struct Slot {
    Buffer<kernels::Point> table;
    std::unique_ptr<Fence> tracked;
    std::unique_ptr<Fence> done;
    FrameClock::Tick tick;
  };

  void check(const Frame& frame) const;

  DeviceContext& context_;
  Device& device_ = context_.device;
  TrackerOptions options_;
  FrameClock clock_{device_.backend()};
  RequestQueue requests_{options_};
  Picture mask_;
  int added_rows_ = 0;
  std::int64_t submitted_ = 0;
  std::int64_t collected_ = 0;
  std::array<Slot, kRingSize> slots_;
  std::optional<PointEngine> engine_;
  // Last, so that its work ends before any memory is freed.
  std::unique_ptr<Stream> output_ = device_.make_stream();
};

}  // namespace flowtrack
