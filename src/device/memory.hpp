#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>

namespace flowtrack {

using Bytes = std::unique_ptr<std::uint8_t, void (*)(void*)>;

/// An array in some Memory, which it may outlive.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Bytes bytes, std::size_t size) : bytes_{std::move(bytes)}, size_{size} {}

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(bytes_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  Bytes bytes_{nullptr, nullptr};
  std::size_t size_ = 0;
};

/// The heap, a GPU's memory, or pinned host memory. Any thread may allocate.
struct Memory {
  std::function<Bytes(std::size_t)> allocate_bytes;
  bool is_gpu = false;

  /// Zeroed, and aligned for any vector.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) const {
    return {allocate_bytes(std::max<std::size_t>(count * sizeof(T), 1)), count};
  }
};

Memory heap();

}  // namespace flowtrack
