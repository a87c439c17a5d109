#pragma once

#include "device/picture.hpp"
#include "kernels/points/state.hpp"

namespace flowtrack {

/// Turns colour frames into gray ones of one channel, on the device.
class ChannelMixer {
 public:
  ChannelMixer(Device& device, Channel channel, Stream& stream);

  /// Queues the work for frame `index`, which the device can read, and whose requests `state` has.
  /// The result lasts until the next call, which must come after its readers.
  const Frame& mix(const Frame& frame, std::int64_t index, const kernels::State& state,
                   bool places_points, Stream& stream);

 private:
  Device& device_;
  bool is_undecided_;
  Buffer<int> channel_;
  Picture gray_;
};

}  // namespace flowtrack
