#include "tracking/flow_engine.hpp"

#include "kernels/dense/steps.hpp"

namespace flowtrack {

static_assert(DenseFlow::kMaxInFlight < kRingSize && sizeof(Vec2) == sizeof(kernels::Vec2));

FlowEngine::FlowEngine(DeviceContext& context, int width, int height, FlowOptions options,
                       bool downloads)
    : device_{context.device},
      width_{width},
      height_{height},
      estimator_{device_, width, height},
      frames_{context.pyramids(width, height, estimator_.levels(), 0, Channel::luma)} {
  const std::size_t pixels = std::size_t{1} * width * height;
  const std::size_t judged = options.validity ? pixels : 0;
  for (Slot& slot : slots_) {
    slot = {device_.memory.allocate<kernels::Vec2>(pixels),
            device_.memory.allocate<std::uint8_t>(judged),
            device_.host_memory.allocate<Vec2>(downloads ? pixels : 0),
            device_.host_memory.allocate<std::uint8_t>(downloads ? judged : 0),
            device_.make_fence(),
            device_.make_fence()};
  }
  backward_ = device_.memory.allocate<kernels::Vec2>(judged);
}

void FlowEngine::submit(const Frame& frame, const Frame* as_before) {
  const std::int64_t index = submitted_++;
  const Slot& slot = slots_[index % slots_.size()];
  frames_.build(index, frames_.upload(index, frame, false, *stream_), *stream_);
  if (as_before != nullptr) {
    if (!frames_as_before_) frames_as_before_.emplace(device_, width_, height_, 0);
    frames_as_before_->require(estimator_.levels());
    stream_->await_pixels(*as_before);
    frames_as_before_->build(index, *as_before, *stream_);
  }

  const kernels::Pyramid& from = frames_.pyramid(index - 1);
  const kernels::Pyramid& to = (as_before != nullptr ? *frames_as_before_ : frames_).pyramid(index);
  if (index > 0) estimator_.estimate(from, to, slot.vectors.data(), *stream_);
  if (index > 0 && slot.valid.size() > 0) {
    estimator_.estimate(to, from, backward_.data(), *stream_);
    stream_->run(kernels::CheckBothWays{{slot.vectors.data(), width_, height_},
                                        {backward_.data(), width_, height_},
                                        slot.valid.data()});
  }
  stream_->record(*slot.estimated);
  output_->follow(*slot.estimated);
  output_->copy_bytes(slot.host_vectors.data(), slot.vectors.data(),
                      slot.host_vectors.size() * sizeof(Vec2));
  output_->copy(slot.host_valid.data(), slot.valid.data(), slot.host_valid.size());
  output_->record(*slot.done);
}

const kernels::Vec2* FlowEngine::collect(FlowField& result) {
  const Slot& slot = slots_[collected_ % slots_.size()];
  slot.done->wait();
  const bool is_first = collected_++ == 0;
  const auto deliver = [&](auto& to, const auto& from) {
    to.assign(from.data(), from.data() + (is_first ? 0 : from.size()));
  };
  result.width = width_;
  result.height = height_;
  deliver(result.vectors, slot.host_vectors);
  deliver(result.valid, slot.host_valid);
  return is_first ? nullptr : slot.vectors.data();
}

}  // namespace flowtrack
