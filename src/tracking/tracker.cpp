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

  std::unique_ptr<Device> device;
  DeviceContext context{*device};
  PointTracker points;
  Renderer renderer;
  OverlayOptions overlay;
  std::deque<std::pair<std::optional<Canvas>, OverlayOptions>> drawings;  ///< by frame in flight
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
  if (canvas != nullptr) check_canvas(*canvas, frame, *impl_->device);
  impl_->points.submit(frame);
  impl_->drawings.emplace_back(canvas != nullptr ? std::optional{*canvas} : std::nullopt,
                               impl_->overlay);
}

void Tracker::collect(TrackedFrame& result) {
  impl_->points.collect(result);
  const auto [canvas, overlay] = impl_->drawings.front();
  impl_->drawings.pop_front();
  if (canvas) impl_->renderer.draw(target_of(*canvas), canvas->background, result, overlay);
}

void Tracker::set_overlay(const OverlayOptions& options) {
  validate({.overlay = options});
  impl_->overlay = options;
}

int Tracker::in_flight() const { return impl_->points.in_flight(); }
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
