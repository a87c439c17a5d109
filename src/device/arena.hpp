#pragma once

#include "device/device.hpp"

namespace flowtrack {

/// Several arrays in one allocation, so that one call clears them all.
class Arena {
 public:
  Arena() = default;

  /// `lay_out(arena)` takes its arrays. It is called twice: to measure, and then for the pointers.
  template <class LayOut>
  Arena(const Memory& memory, const LayOut& lay_out) {
    lay_out(*this);
    bytes_ = memory.allocate<std::uint8_t>(used_);
    used_ = 0;
    lay_out(*this);
  }

  /// Returns the address of element `origin`.
  template <class T>
  T* take(std::size_t count, std::size_t origin = 0) {
    constexpr std::size_t kAlignment = 256;
    const std::size_t start = used_;
    used_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    return bytes_.data() == nullptr ? nullptr
                                    : reinterpret_cast<T*>(bytes_.data() + start) + origin;
  }

  void clear(Stream& stream) const { stream.clear(bytes_.data(), used_); }

 private:
  Buffer<std::uint8_t> bytes_;
  std::size_t used_ = 0;
};

/// Lays out a pyramid with margins around every level.
kernels::Pyramid take_pyramid(Arena& arena, int width, int height, int levels);
kernels::Plane take_plane(Arena& arena, int width, int height);

}  // namespace flowtrack
