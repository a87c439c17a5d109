#include "flowtrack/tracker.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/settings.hpp"
#include "device/cuda.hpp"
#include "render/overlay.hpp"
#include "tracking/frame_clock.hpp"
#include "tracking/point_engine.hpp"

namespace flowtrack {

static_assert(Tracker::kMaxInFlight < kRingSize);
static_assert(static_cast<int>(EventKind::born) == static_cast<int>(kernels::Verdict::born) &&
              static_cast<int>(EventKind::removed) == static_cast<int>(kernels::Verdict::removed));

using kernels::Request;

std::string_view name(EventKind kind) {
  constexpr std::array kNames{"born",     "recovered",    "corrected", "left",   "covered",
                              "faded",    "inconsistent", "merged",    "masked", "cut",
                              "replaced", "removed",      "unmatched"};
  return kNames.at(static_cast<std::size_t>(kind) - 1);
}

TrackerOptions preset(std::string_view name) { return preset_settings(name).tracker; }

namespace {

const TrackerOptions& validated(const TrackerOptions& options) {
  validate({.tracker = options});
  return options;
}

}  // namespace

/// Checks every argument, so that nothing below it has to.
class Tracker::Impl {
 public:
  Impl(const TrackerOptions& options, const Compute& compute)
      : options_{validated(options)}, device_{open_device(compute)} {}

  void submit(const Frame& frame, const Canvas* canvas) {
    const ProfilerRange range{"submit"};
    check(frame, canvas);
    const int added = requests_.prepare(frame.width, frame.height);
    if (!engine_) start(frame);
    if (added > added_rows_) grow(added);

    Slot& slot = slots_[submitted_ % kRingSize];
    if (std::cmp_less(slot.table.size(), engine_->capacity()))
      slot.table = device_->host_memory.allocate<kernels::Point>(engine_->capacity());
    const bool shares_upload = canvas != nullptr && canvas->background.planes == frame.planes;
    const auto queued = engine_->submit(frame, requests_.take(), shares_upload, in_flight() == 0);
    queued.stream.record(*slot.tracked);
    output_->follow(*slot.tracked);
    output_->copy(slot.table.data(), queued.table, slot.table.size());
    if (canvas != nullptr) {
      if (!overlay_) {
        overlay_.emplace(*device_, frame.width, frame.height, options_.max_points + added_rows_);
      }
      overlay_->draw(*output_, overlay_options_, {queued.table, slot.table.size()}, *canvas,
                     shares_upload ? queued.uploaded : nullptr);
    }
    output_->record(*slot.done);

    slot.tick = clock_.advance(frame);
    ++submitted_;
  }

  void collect(TrackedFrame& result) {
    const ProfilerRange range{"collect"};
    if (in_flight() == 0) fail<UsageError>("no frame is in flight; submit one first");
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
      if (point.verdict != kernels::Verdict::none) {
        result.events.push_back({point.id, static_cast<EventKind>(point.verdict)});
      }
      if (point.status == kernels::Status::live) {
        result.tracks.push_back({point.id,
                                 {point.position.x, point.position.y},
                                 {rate * point.motion.x, rate * point.motion.y},
                                 point.quality});
      }
    }
  }

  const TrackedFrame& track(const Frame& frame) {
    if (in_flight() > 0) fail<UsageError>("track() cannot be called with frames in flight");
    submit(frame, nullptr);
    collect(result_);
    return result_;
  }

  [[nodiscard]] int in_flight() const { return static_cast<int>(submitted_ - collected_); }

  void request(Request::Kind kind, std::int64_t id, Vec2 position, bool from_last_frame = false) {
    requests_.push({id, {position.x, position.y}, kind, from_last_frame && submitted_ > 0});
  }

  void restart() { requests_.restart(); }

  void set_mask(const Frame& mask) {
    if (engine_) fail<UsageError>("the mask must be set before the first frame");
    if (mask.format != PixelFormat::gray || mask.on_gpu)
      fail<UsageError>("the mask must be a gray picture in host memory");
    check_frame(mask, 1, "the mask");
    mask_.emplace().assign(mask, *device_);
  }

  void set_overlay(const OverlayOptions& options) {
    validate({.overlay = options});
    overlay_options_ = options;
  }

  [[nodiscard]] const Device* device() const { return device_.get(); }

 private:
  struct Slot {
    Buffer<kernels::Point> table;
    std::unique_ptr<Fence> tracked;
    std::unique_ptr<Fence> done;
    FrameClock::Tick tick;
  };

  /// It comes before any change, so that a refused frame leaves no trace.
  void check(const Frame& frame, const Canvas* canvas) const {
    if (in_flight() == kMaxInFlight)
      fail<UsageError>("{} frames are in flight; collect one first", kMaxInFlight);
    clock_.check(frame, canvas);
    if (options_.channel != Channel::luma) {
      check_frame(frame, 3);
      if (frame.format == PixelFormat::gray && options_.channel != Channel::automatic)
        fail<UsageError>("a colour channel cannot be tracked in a gray frame");
    }
    if (mask_ && (mask_->frame().width != frame.width || mask_->frame().height != frame.height)) {
      fail<UsageError>("the mask is {}x{}, but the frames are {}x{}", mask_->frame().width,
                       mask_->frame().height, frame.width, frame.height);
    }
  }

  void start(const Frame& frame) {
    const Frame* mask = mask_ ? &mask_->frame() : nullptr;
    Device& device = *device_;
    auto engine = std::make_unique<PointEngine>(device, options_, frame.width, frame.height, mask);
    for (Slot& slot : slots_) {
      slot.tracked = device.make_fence();
      slot.done = device.make_fence();
    }
    output_ = device.make_stream();
    engine_ = std::move(engine);
  }

  /// Time and memory follow the points that there are, not the most that there may be.
  void grow(int added) {
    const int rows = std::clamp(2 * added_rows_, added, options_.max_added_points);
    output_->finish();
    engine_->reserve(rows);
    added_rows_ = rows;
  }

  TrackerOptions options_;
  OverlayOptions overlay_options_;
  std::unique_ptr<Device> device_;
  FrameClock clock_{device_->backend()};
  RequestQueue requests_{options_};
  std::optional<Picture> mask_;
  int added_rows_ = 0;
  std::int64_t submitted_ = 0;
  std::int64_t collected_ = 0;
  TrackedFrame result_;
  std::array<Slot, kRingSize> slots_;
  std::unique_ptr<PointEngine> engine_;
  std::optional<Overlay> overlay_;
  std::unique_ptr<Stream> output_;  // last, so that its work ends before any memory is freed
};

Tracker::Tracker(const TrackerOptions& options, const Compute& compute)
    : impl_{std::make_unique<Impl>(options, compute)} {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

const TrackedFrame& Tracker::track(const Frame& frame) { return impl_->track(frame); }
void Tracker::submit(const Frame& frame, const Canvas* canvas) { impl_->submit(frame, canvas); }
void Tracker::collect(TrackedFrame& result) { impl_->collect(result); }
int Tracker::in_flight() const { return impl_->in_flight(); }
void Tracker::add_point(Vec2 position) { impl_->request(Request::Kind::place_new, -1, position); }
void Tracker::add_point_from_last_frame(Vec2 position) {
  impl_->request(Request::Kind::place_new, -1, position, true);
}
void Tracker::place_point(std::int64_t id, Vec2 position) {
  impl_->request(Request::Kind::place, id, position);
}
void Tracker::remove_point(std::int64_t id) { impl_->request(Request::Kind::remove, id, {}); }
void Tracker::restart() { impl_->restart(); }
void Tracker::set_mask(const Frame& mask) { impl_->set_mask(mask); }
void Tracker::set_overlay(const OverlayOptions& options) { impl_->set_overlay(options); }
Backend Tracker::backend() const { return impl_->device()->backend(); }
const std::string& Tracker::device_name() const { return impl_->device()->name; }

}  // namespace flowtrack
