#include <cuda_runtime_api.h>
#include <nvtx3/nvToolsExt.h>

#include <cstring>

#include "core/fail.hpp"
#include "device/cuda.hpp"
#include "kernels/cuda/launch.hpp"

namespace flowtrack {
namespace {

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next call would report it again
  if (status == cudaErrorInsufficientDriver) {
    fail("there is no NVIDIA driver, or it is older than CUDA {}", CUDART_VERSION / 1000);
  }
  if (status == cudaErrorNoDevice) fail("there is no NVIDIA GPU");
  fail("CUDA failed {}: {}", doing, cudaGetErrorString(status));
}

/// Makes a GPU current, and then gives the calling thread its own choice back.
class OnGpu {
 public:
  explicit OnGpu(int index) : index_{index} {
    check(cudaGetDevice(&callers_), "to start");
    if (callers_ != index) check(cudaSetDevice(index), "to select the GPU");
  }
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;
  ~OnGpu() {
    if (callers_ != index_) cudaSetDevice(callers_);
  }

 private:
  int index_;
  int callers_ = 0;
};

class CudaFence final : public Fence {
 public:
  CudaFence() {
    check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "to make an event");
  }
  CudaFence(const CudaFence&) = delete;
  CudaFence& operator=(const CudaFence&) = delete;
  ~CudaFence() override { cudaEventDestroy(event_); }

  void wait() override { check(cudaEventSynchronize(event_), "in a kernel or copy"); }

  static cudaEvent_t of(const Fence& fence) { return dynamic_cast<const CudaFence&>(fence).event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

class CudaStream final : public Stream {
 public:
  explicit CudaStream(const Device& device) : device_{device} {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "to make a stream");
  }
  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;
  ~CudaStream() override {
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
  }

  [[nodiscard]] std::optional<void*> cuda_stream() const override { return stream_; }

  void copy_rows(std::uint8_t* to, std::ptrdiff_t to_stride, const std::uint8_t* from,
                 std::ptrdiff_t from_stride, Extent extent) override {
    if (to_stride == extent.row_bytes && from_stride == extent.row_bytes) {
      copy_bytes(to, from, to_stride * extent.rows);
      return;
    }
    queue("to copy", [&] {
      return cudaMemcpy2DAsync(to, to_stride, from, from_stride, extent.row_bytes, extent.rows,
                               cudaMemcpyDefault, stream_);
    });
  }
  void copy_bytes(void* to, const void* from, std::size_t size) override {
    queue("to copy", [&] { return cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream_); });
  }
  void clear(void* memory, std::size_t size) override {
    queue("to clear memory", [&] { return cudaMemsetAsync(memory, 0, size, stream_); });
  }

  void build_pyramid(const kernels::Source& source, kernels::Filter blur,
                     const kernels::Pyramid& pyramid) override {
    queue(kLaunching, [&] { return kernels::cuda::build_pyramid(source, blur, pyramid, stream_); });
  }
  void find_corners(const kernels::CornerSearch& search) override {
    queue(kLaunching, [&] { return kernels::cuda::find_corners(search, stream_); });
  }
  void run(const kernels::DenseStep& step) override {
    queue(kLaunching, [&] { return kernels::cuda::run(step, stream_); });
  }
  void run(const kernels::DrawStep& step) override {
    queue(kLaunching, [&] { return kernels::cuda::run(step, stream_); });
  }
  void run(const kernels::ImageStep& step) override {
    queue(kLaunching, [&] { return kernels::cuda::run(step, stream_); });
  }
  void run(const kernels::ObjectStep& step) override {
    queue(kLaunching, [&] { return kernels::cuda::run(step, stream_); });
  }
  void run(const kernels::PointStep& step) override {
    if (scan_scratch_.size() == 0 && kernels::cuda::is_scan(step))
      scan_scratch_ = device_.memory.allocate<kernels::Counts>(kernels::cuda::kScanScratch);
    queue(kLaunching, [&] { return kernels::cuda::run(step, scan_scratch_.data(), stream_); });
  }

  void record(Fence& fence) override {
    queue(kOrdering, [&] { return cudaEventRecord(CudaFence::of(fence), stream_); });
  }
  void follow(const Fence& fence) override {
    queue(kOrdering, [&] { return cudaStreamWaitEvent(stream_, CudaFence::of(fence)); });
  }
  void await_pixels(const Frame& frame) override {
    if (!frame.on_gpu || !frame.cuda_stream) return;
    auto* const callers = static_cast<cudaStream_t>(*frame.cuda_stream);
    queue(kOrdering, [&] { return cudaEventRecord(CudaFence::of(foreign_), callers); });
    follow(foreign_);
  }
  void finish() override { check(cudaStreamSynchronize(stream_), "in a kernel or copy"); }

 private:
  static constexpr std::string_view kLaunching = "to launch a kernel";
  static constexpr std::string_view kOrdering = "to order its streams";

  void queue(std::string_view doing, const auto& call) const {
    const OnGpu current{device_.index};
    check(call(), doing);
  }

  const Device& device_;
  CudaFence foreign_;
  Buffer<kernels::Counts> scan_scratch_;
  cudaStream_t stream_ = nullptr;
};

Bytes allocate_pinned(int gpu, std::size_t size) {
  const OnGpu current{gpu};
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, size, cudaHostAllocPortable),
        fmt::format("to pin {} MiB", size >> 20));
  return {static_cast<std::uint8_t*>(std::memset(memory, 0, size)),
          [](void* p) { cudaFreeHost(p); }};
}

Bytes allocate_on(int gpu, std::size_t size) {
  const OnGpu current{gpu};
  const std::string doing = fmt::format("to allocate {} MiB", size >> 20);
  void* memory = nullptr;
  check(cudaMalloc(&memory, size), doing);
  Bytes bytes{static_cast<std::uint8_t*>(memory), [](void* p) { cudaFree(p); }};
  check(cudaMemsetAsync(memory, 0, size, cudaStreamPerThread), doing);
  check(cudaStreamSynchronize(cudaStreamPerThread), doing);
  return bytes;
}

class CudaDevice final : public Device {
 public:
  CudaDevice(int gpu, std::string_view model) {
    name = fmt::format("GPU {} ({})", gpu, model);
    index = gpu;
    memory = {std::bind_front(allocate_on, gpu), true};
    host_memory = {std::bind_front(allocate_pinned, gpu)};
    const OnGpu current{index};
    check(kernels::cuda::probe(), "to load its kernels");
  }

  std::unique_ptr<Stream> make_stream() override {
    const OnGpu current{index};
    return std::make_unique<CudaStream>(*this);
  }
  std::unique_ptr<Fence> make_fence() override {
    const OnGpu current{index};
    return std::make_unique<CudaFence>();
  }
};

}  // namespace

std::vector<GpuInfo> list_gpus() {
  static const std::vector<GpuInfo> kGpus = [] {
    int count = 0;
    check(cudaGetDeviceCount(&count), "to start");
    std::vector<GpuInfo> gpus;
    for (int index = 0; index < count; ++index) {
      cudaDeviceProp gpu{};
      check(cudaGetDeviceProperties(&gpu, index), "to describe a GPU");
      gpus.push_back({gpu.name, gpu.major, gpu.minor, gpu.totalGlobalMem});
    }
    return gpus;
  }();
  return kGpus;
}

std::unique_ptr<Device> make_cuda_device(int index) {
  const auto gpus = list_gpus();
  if (index < 0 || index >= std::ssize(gpus)) {
    fail("there is no GPU {}; `flowtrack devices` lists them", index);
  }
  return std::make_unique<CudaDevice>(index, gpus[index].name);
}

std::size_t free_gpu_memory(int index) {
  const OnGpu current{index};
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "to measure its memory");
  return free;
}

void bind_thread_to_gpu(int index) { check(cudaSetDevice(index), "to select the GPU"); }

ProfilerRange::ProfilerRange(const char* name) { nvtxRangePushA(name); }
ProfilerRange::~ProfilerRange() { nvtxRangePop(); }

}  // namespace flowtrack
