// Stands in for cuda_device.cpp in a build without nvcc.

#include "core/fail.hpp"
#include "device/cuda.hpp"

namespace flowtrack {
namespace {

[[noreturn]] void unavailable() { fail("this flowtrack was built without CUDA"); }

}  // namespace

std::vector<GpuInfo> list_gpus() { unavailable(); }
std::unique_ptr<Device> make_cuda_device(int /*index*/) { unavailable(); }
std::size_t free_gpu_memory(int /*index*/) { unavailable(); }
void bind_thread_to_gpu(int /*index*/) { unavailable(); }
ProfilerRange::ProfilerRange(const char* /*name*/) {}
ProfilerRange::~ProfilerRange() = default;

}  // namespace flowtrack
