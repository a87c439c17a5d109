#include "flowtrack/tracker.hpp"

#include "core/fail.hpp"
#include "core/option_table.hpp"
#include "render/renderer.hpp"
#include "tracking/point_tracker.hpp"

namespace flowtrack {
namespace {

Frame target_of(const Canvas& canvas) {
  const Frame& shape = canvas.background;
  return {shape.format,
          shape.width,
          shape.height,
          {canvas.planes[0], canvas.planes[1], canvas.planes[2]},
          canvas.strides};
}

void check_canvas(const Canvas& canvas, const Frame& frame, const Device& device) {
  const Frame& background = canvas.background;
  if (background.format != PixelFormat::yuv420 && background.format != PixelFormat::nv12)
    fail<UsageError>("the canvas must be yuv420 or nv12");
  if (background.width != frame.width || background.height != frame.height) {
    fail<UsageError>("the canvas is {}x{}, but the frame is {}x{}", background.width,
                     background.height, frame.width, frame.height);
  }
  if (background.on_gpu && device.is_host())
    fail<UsageError>("a frame on the GPU needs the CUDA backend");
  check_frame(background, 3, "the background");
  check_frame(target_of(canvas), 3, "the canvas");
}

}  // namespace

std::string_view name(EventKind kind) {
  constexpr std::array kNames{"born",     "recovered",    "corrected", "left",   "covered",
                              "faded",    "inconsistent", "merged",    "masked", "cut",
                              "replaced", "removed",      "unmatched"};
  return kNames.at(static_cast<std::size_t>(kind) - 1);
}

struct Tracker::Impl {
  Impl(const TrackerOptions& options, const Compute& compute)
      : device{open_device(compute)},
        points{context, options},
        renderer{*device, options.max_points} {}

  /// It waits for its frame's result.
  struct Drawing {
    std::optional<Canvas> canvas;
    OverlayOptions overlay;
    Picture uploaded;
  };

  /// Takes the oldest result from the tracker, and starts its drawing.
  void fetch_next() {
    points.collect(next);
    const auto& [canvas, options, uploaded] = drawings[next.index % drawings.size()];
    if (canvas) renderer.draw(target_of(*canvas), canvas->background, next, options);
    has_next = true;
  }

  std::unique_ptr<Device> device;
  std::array<Drawing, kMaxInFlight> drawings;  ///< a ring
  std::int64_t submitted = 0;
  std::unique_ptr<Stream> uploads = device->make_stream();
  DeviceContext context{*device};
  PointTracker points;
  Renderer renderer;
  OverlayOptions overlay;
  TrackedFrame next;
  bool has_next = false;
  TrackedFrame result;
};

Tracker::Tracker(const TrackerOptions& options, const Compute& compute) {
  validate({.tracker = options, .compute = compute});
  impl_ = std::make_unique<Impl>(options, compute);
}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

const TrackedFrame& Tracker::track(const Frame& frame) {
  if (in_flight() > 0) fail<UsageError>("track() cannot be called with frames in flight");
  submit(frame);
  collect(impl_->result);
  return impl_->result;
}

void Tracker::submit(const Frame& frame, const Canvas* canvas) {
  if (in_flight() == kMaxInFlight)
    fail<UsageError>("{} frames are in flight; collect one first", kMaxInFlight);
  Device& device = *impl_->device;
  Impl::Drawing& drawing = impl_->drawings[impl_->submitted % impl_->drawings.size()];
  Frame tracked = frame;
  drawing.canvas.reset();
  if (canvas != nullptr) {
    check_canvas(*canvas, frame, device);
    drawing.overlay = impl_->overlay;
    Frame& background = drawing.canvas.emplace(*canvas).background;
    if (!background.on_gpu && !device.is_host()) {
      drawing.uploaded.assign(background, device.memory, *impl_->uploads);
      background = drawing.uploaded.filled_by(*impl_->uploads).frame();
      if (frame.planes == canvas->background.planes) {
        tracked = {frame.format,          frame.width, frame.height, background.planes,
                   background.strides,    frame.time,  frame.colour, true,
                   background.cuda_stream};
      }
    }
  }
  try {
    impl_->points.submit(tracked);
  } catch (const UsageError&) {
    impl_->uploads->finish();  // the caller may now free the canvas
    throw;
  }
  ++impl_->submitted;
}

void Tracker::collect(TrackedFrame& result) {
  if (in_flight() == 0) fail<UsageError>("no frame is in flight; submit one first");
  if (!impl_->has_next) impl_->fetch_next();
  const auto is_drawn = [&](std::int64_t index) {
    return impl_->drawings[index % kMaxInFlight].canvas.has_value();
  };
  if (is_drawn(impl_->next.index)) impl_->renderer.finish();
  std::swap(result, impl_->next);
  impl_->has_next = false;
  // While a later frame keeps the device busy, the next drawing can overlap with the caller's work.
  if (in_flight() > 1 && is_drawn(result.index + 1)) impl_->fetch_next();
}

void Tracker::set_overlay(const OverlayOptions& options) {
  validate({.overlay = options});
  impl_->overlay = options;
}

int Tracker::in_flight() const { return impl_->points.in_flight() + (impl_->has_next ? 1 : 0); }
void Tracker::add_point(Vec2 position) { impl_->points.add_point(position, false); }
void Tracker::add_point_from_last_frame(Vec2 position) { impl_->points.add_point(position, true); }
void Tracker::place_point(std::int64_t id, Vec2 position) {
  impl_->points.place_point(id, position);
}
void Tracker::remove_point(std::int64_t id) { impl_->points.remove_point(id); }
void Tracker::restart() { impl_->points.restart(); }
void Tracker::set_mask(const Frame& mask) { impl_->points.set_mask(mask); }
Backend Tracker::backend() const { return impl_->device->backend(); }
const std::string& Tracker::device_name() const { return impl_->device->name; }

}  // namespace flowtrack
