#include "core/fail.hpp"
#include "flowtrack/flow.hpp"
#include "tracking/flow_engine.hpp"
#include "tracking/frame_clock.hpp"

namespace flowtrack {

static_assert(DenseFlow::kMaxInFlight < kRingSize && sizeof(Vec2) == sizeof(kernels::Vec2));

class DenseFlow::Impl {
 public:
  Impl(const FlowOptions& options, const Compute& compute)
      : options_{options}, device_{open_device(compute)} {}

  void submit(const Frame& frame) {
    if (in_flight() == kMaxInFlight)
      fail<UsageError>("{} frames are in flight; collect one first", kMaxInFlight);
    clock_.check(frame);
    if (!engine_) start(frame);
    Slot& slot = slots_[submitted_ % kMaxInFlight];
    const auto queued = engine_->submit(frame);
    queued.stream.record(*slot.estimated);
    output_->follow(*slot.estimated);
    if (queued.vectors != nullptr)
      output_->copy_bytes(slot.vectors.data(), queued.vectors, slot.vectors.size() * sizeof(Vec2));
    if (queued.valid != nullptr) output_->copy(slot.valid.data(), queued.valid, slot.valid.size());
    output_->record(*slot.done);
    clock_.advance(frame);
    ++submitted_;
  }

  void collect(FlowField& result) {
    if (in_flight() == 0) fail<UsageError>("no frame is in flight; submit one first");
    const Slot& slot = slots_[collected_ % kMaxInFlight];
    slot.done->wait();
    const bool first = collected_++ == 0;
    result.width = width_;
    result.height = height_;
    result.vectors.assign(slot.vectors.data(),
                          slot.vectors.data() + (first ? 0 : slot.vectors.size()));
    result.valid.assign(slot.valid.data(), slot.valid.data() + (first ? 0 : slot.valid.size()));
  }

  const FlowField& next(const Frame& frame) {
    if (in_flight() > 0) fail<UsageError>("next() cannot be called with frames in flight");
    submit(frame);
    collect(result_);
    return result_;
  }

  [[nodiscard]] int in_flight() const { return static_cast<int>(submitted_ - collected_); }

 private:
  struct Slot {
    Buffer<Vec2> vectors;
    Buffer<std::uint8_t> valid;
    std::unique_ptr<Fence> estimated;
    std::unique_ptr<Fence> done;
  };

  void start(const Frame& frame) {
    width_ = frame.width;
    height_ = frame.height;
    const std::size_t pixels = std::size_t{1} * width_ * height_;
    for (Slot& slot : slots_) {
      slot = {device_->host_memory.allocate<Vec2>(pixels),
              device_->host_memory.allocate<std::uint8_t>(options_.validity ? pixels : 0),
              device_->make_fence(), device_->make_fence()};
    }
    output_ = device_->make_stream();
    engine_ = std::make_unique<FlowEngine>(*device_, width_, height_, options_.validity);
  }

  FlowOptions options_;
  std::unique_ptr<Device> device_;
  FrameClock clock_{device_->backend()};
  int width_ = 0;
  int height_ = 0;
  std::int64_t submitted_ = 0;
  std::int64_t collected_ = 0;
  FlowField result_;
  std::array<Slot, kMaxInFlight> slots_;
  std::unique_ptr<FlowEngine> engine_;
  std::unique_ptr<Stream> output_;  // last, so that its work ends before any memory is freed
};

DenseFlow::DenseFlow(const FlowOptions& options, const Compute& compute)
    : impl_{std::make_unique<Impl>(options, compute)} {}
DenseFlow::DenseFlow(DenseFlow&&) noexcept = default;
DenseFlow& DenseFlow::operator=(DenseFlow&&) noexcept = default;
DenseFlow::~DenseFlow() = default;

const FlowField& DenseFlow::next(const Frame& frame) { return impl_->next(frame); }
void DenseFlow::submit(const Frame& frame) { impl_->submit(frame); }
void DenseFlow::collect(FlowField& result) { impl_->collect(result); }
int DenseFlow::in_flight() const { return impl_->in_flight(); }

}  // namespace flowtrack
