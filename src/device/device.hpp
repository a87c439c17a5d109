// The seam between the CPU and CUDA: memory, and queues that run the kernels.
//
// Everything above it is written once. On the CPU, a stream does its work as it is queued.
#pragma once

#include <memory>
#include <string>

#include "core/layout.hpp"
#include "device/memory.hpp"
#include "flowtrack/options.hpp"
#include "kernels/common/subjects.hpp"

namespace flowtrack {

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
  virtual void run(const kernels::ImageStep& step) = 0;
  virtual void run(const kernels::ObjectStep& step) = 0;

  virtual void record(Fence& fence) = 0;
  /// Later work waits for `fence`.
  virtual void follow(const Fence& fence) = 0;
  /// Later work waits for the caller's stream that fills `frame`, if it has one.
  virtual void await_pixels(const Frame& frame) = 0;
  /// Blocks until all its work is done.
  virtual void finish() = 0;
  /// For Frame::cuda_stream.
  [[nodiscard]] virtual std::optional<void*> cuda_stream() const { return {}; }

  template <class T>
  void copy(T* to, const T* from, std::size_t count) {
    copy_bytes(to, from, count * sizeof(T));
  }
};

/// It outlives its streams and fences, each of which is for one thread at a time. On the CPU, that
/// must be the same thread for all its streams.
class Device {
 public:
  virtual ~Device() = default;

  virtual std::unique_ptr<Stream> make_stream() = 0;
  virtual std::unique_ptr<Fence> make_fence() = 0;

  /// Whether its kernels can read host memory, which then needs no upload.
  [[nodiscard]] bool is_host() const { return !memory.is_gpu; }
  [[nodiscard]] Backend backend() const { return is_host() ? Backend::cpu : Backend::cuda; }

  std::string name;  ///< for people; if it is a fallback, it says why
  int index = 0;     ///< among the GPUs
  Memory memory = heap();
  Memory host_memory = heap();  ///< that it copies to and from fastest
};

std::unique_ptr<Device> open_device(const Compute& compute);

}  // namespace flowtrack
