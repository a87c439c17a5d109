// The seam between the CPU and CUDA: memory, and queues that run the kernels.
//
// Everything above it is written once. On the CPU, a stream does its work as it is queued.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/layout.hpp"
#include "flowtrack/options.hpp"
#include "kernels/common/subjects.hpp"

namespace flowtrack {

using Bytes = std::unique_ptr<std::uint8_t, void (*)(void*)>;

/// An array in a device's memory, or in host memory that the device copies to and from fastest.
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

/// A place in a stream's work, as of the last time it was recorded.
class Fence {
 public:
  virtual ~Fence() = default;
  /// Blocks until the stream has got there.
  virtual void wait() = 0;
};

/// Work in one stream runs in order; streams overlap. Destroying one waits for its work.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Either side may be host or device memory.
  virtual void copy_rows(std::uint8_t* to, std::ptrdiff_t to_stride, const std::uint8_t* from,
                         std::ptrdiff_t from_stride, Extent extent) = 0;
  virtual void copy_bytes(void* to, const void* from, std::size_t size) = 0;
  virtual void clear(void* memory, std::size_t size) = 0;

  virtual void build_pyramid(const kernels::Source& source, kernels::Filter blur,
                             const kernels::Pyramid& pyramid) = 0;
  virtual void find_corners(const kernels::CornerSearch& search) = 0;
  virtual void run(const kernels::PointStep& step) = 0;
  virtual void run(const kernels::DenseStep& step) = 0;
  virtual void run(const kernels::DrawStep& step) = 0;

  virtual void record(Fence& fence) = 0;
  /// Later work waits for `fence`.
  virtual void follow(const Fence& fence) = 0;
  /// Later work waits for the caller's stream that fills `frame`, if it has one.
  virtual void await_pixels(const Frame& frame) = 0;
  /// Blocks until all its work is done.
  virtual void finish() = 0;

  template <class T>
  void copy(T* to, const T* from, std::size_t count) {
    copy_bytes(to, from, count * sizeof(T));
  }
};

/// It outlives its streams and fences. All are for one thread at a time, but for allocation.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual Backend backend() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  /// Whether its kernels can read host memory, which then needs no upload.
  [[nodiscard]] bool is_host() const { return backend() == Backend::cpu; }

  /// Zeroed, and aligned for any vector.
  template <class T>
  Buffer<T> allocate(std::size_t count) {
    return {allocate_bytes(std::max<std::size_t>(count * sizeof(T), 1), false), count};
  }
  template <class T>
  Buffer<T> allocate_host(std::size_t count) {
    return {allocate_bytes(std::max<std::size_t>(count * sizeof(T), 1), true), count};
  }

  virtual std::unique_ptr<Stream> make_stream() = 0;
  virtual std::unique_ptr<Fence> make_fence() = 0;

 private:
  virtual Bytes allocate_bytes(std::size_t size, bool host) = 0;
};

struct OpenDevice {
  std::unique_ptr<Device> device;
  std::string description;  ///< its name and, if it was a fallback, why
};

OpenDevice open_device(const Compute& compute);

}  // namespace flowtrack
