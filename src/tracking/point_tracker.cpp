#include "tracking/point_tracker.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "device/cuda.hpp"

namespace flowtrack {

static_assert(Tracker::kMaxInFlight < kRingSize);
static_assert(static_cast<int>(EventKind::born) == static_cast<int>(kernels::Verdict::born) &&
              static_cast<int>(EventKind::removed) == static_cast<int>(kernels::Verdict::removed));

using Kind = kernels::Request::Kind;

PointTracker::PointTracker(DeviceContext& context, const TrackerOptions& options)
    : context_{context}, options_{options} {
  for (Slot& slot : slots_) slot = {{}, device_.make_fence(), device_.make_fence()};
}

/// It comes before any change, so that a refused frame leaves no trace.
void PointTracker::check(const Frame& frame) const {
  clock_.check(frame);
  if (options_.channel != Channel::luma) {
    check_frame(frame, 3);
    if (frame.format == PixelFormat::gray && options_.channel != Channel::automatic)
      fail<UsageError>("a colour channel cannot be tracked in a gray frame");
  }
  const Frame& mask = mask_.frame();
  if (!mask_.empty() && (mask.width != frame.width || mask.height != frame.height)) {
    fail<UsageError>("the mask is {}x{}, but the frames are {}x{}", mask.width, mask.height,
                     frame.width, frame.height);
  }
}

void PointTracker::submit(const Frame& frame) {
  const ProfilerRange range{"submit"};
  check(frame);
  const int added = requests_.prepare(frame.width, frame.height);
  if (!engine_) {
    engine_.emplace(context_, options_, frame.width, frame.height,
                    mask_.empty() ? nullptr : &mask_.frame());
  }
  // Time and memory follow the points that there are, not the most that there may be.
  if (added > added_rows_) {
    const int rows = std::clamp(2 * added_rows_, added, options_.max_added_points);
    output_->finish();
    engine_->reserve(rows);
    added_rows_ = rows;
  }

  Slot& slot = slots_[submitted_ % kRingSize];
  if (std::cmp_less(slot.table.size(), engine_->capacity()))
    slot.table = device_.host_memory.allocate<kernels::Point>(engine_->capacity());
  const auto queued = engine_->submit(frame, requests_.take(), in_flight() == 0);
  queued.stream.record(*slot.tracked);
  output_->follow(*slot.tracked);
  output_->copy(slot.table.data(), queued.table, slot.table.size());
  output_->record(*slot.done);
  slot.tick = clock_.advance(frame);
  ++submitted_;
}

void PointTracker::collect(TrackedFrame& result) {
  const ProfilerRange range{"collect"};
  Slot& slot = slots_[collected_ % kRingSize];
  slot.done->wait();
  result.index = collected_++;
  result.time = slot.tick.time;
  result.tracks.clear();
  result.events.clear();
  const std::span table{slot.table.data(), slot.table.size()};
  requests_.collected(table);
  const auto rate = static_cast<float>(1 / slot.tick.interval);
  for (const kernels::Point& point : table) {
    if (point.status == kernels::Status::vacant) continue;
    if (point.verdict != kernels::Verdict::none)
      result.events.push_back({point.id, static_cast<EventKind>(point.verdict)});
    if (point.status == kernels::Status::live) {
      result.tracks.push_back({point.id,
                               {point.position.x, point.position.y},
                               {rate * point.motion.x, rate * point.motion.y},
                               point.quality,
                               point.added});
    }
  }
}

void PointTracker::add_point(Vec2 position, bool from_last_frame) {
  requests_.push(
      {-1, {position.x, position.y}, Kind::place_new, from_last_frame && submitted_ > 0});
}

void PointTracker::place_point(std::int64_t id, Vec2 position) {
  requests_.push({id, {position.x, position.y}, Kind::place});
}

void PointTracker::remove_point(std::int64_t id) { requests_.push({id, {}, Kind::remove}); }

void PointTracker::set_mask(const Frame& mask) {
  if (engine_) fail<UsageError>("the mask must be set before the first frame");
  if (mask.format != PixelFormat::gray || mask.on_gpu)
    fail<UsageError>("the mask must be a gray picture in host memory");
  check_frame(mask, 1, "the mask");
  mask_.assign(mask);
}

}  // namespace flowtrack
