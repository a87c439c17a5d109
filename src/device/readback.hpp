#pragma once

#include <span>

#include "device/device.hpp"

namespace flowtrack {

/// Values that kernels write, and the host then reads.
template <class T>
class Readback {
 public:
  Readback() = default;
  Readback(const Device& device, std::size_t count)
      : resident_{device.memory.allocate<T>(count)}, host_{device.host_memory.allocate<T>(count)} {}

  [[nodiscard]] T* on_device() const { return resident_.data(); }
  /// Queues their download.
  void fetch(Stream& stream) const { stream.copy(host_.data(), resident_.data(), host_.size()); }
  /// As of the last download that has finished.
  [[nodiscard]] std::span<const T> values() const { return {host_.data(), host_.size()}; }

 private:
  Buffer<T> resident_;
  Buffer<T> host_;
};

}  // namespace flowtrack
