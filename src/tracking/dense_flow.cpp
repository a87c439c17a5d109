#include "core/fail.hpp"
#include "core/option_table.hpp"
#include "tracking/flow_engine.hpp"
#include "tracking/frame_clock.hpp"

namespace flowtrack {

struct DenseFlow::Impl {
  FlowOptions options;
  std::unique_ptr<Device> device;
  DeviceContext context{*device};
  FrameClock clock{device->backend()};
  std::optional<FlowEngine> engine;
  FlowField result;
};

DenseFlow::DenseFlow(const FlowOptions& options, const Compute& compute) {
  validate({.compute = compute});
  impl_.reset(new Impl{options, open_device(compute)});
}
DenseFlow::DenseFlow(DenseFlow&&) noexcept = default;
DenseFlow& DenseFlow::operator=(DenseFlow&&) noexcept = default;
DenseFlow::~DenseFlow() = default;

const FlowField& DenseFlow::next(const Frame& frame) {
  if (in_flight() > 0) fail<UsageError>("next() cannot be called with frames in flight");
  submit(frame);
  collect(impl_->result);
  return impl_->result;
}

void DenseFlow::submit(const Frame& frame) {
  if (in_flight() == kMaxInFlight)
    fail<UsageError>("{} frames are in flight; collect one first", kMaxInFlight);
  impl_->clock.check(frame);
  if (!impl_->engine)
    impl_->engine.emplace(impl_->context, frame.width, frame.height, impl_->options, true);
  impl_->engine->submit(frame);
  impl_->clock.advance(frame);
}

void DenseFlow::collect(FlowField& result) {
  if (in_flight() == 0) fail<UsageError>("no frame is in flight; submit one first");
  impl_->engine->collect(result);
}

int DenseFlow::in_flight() const { return impl_->engine ? impl_->engine->in_flight() : 0; }

}  // namespace flowtrack
