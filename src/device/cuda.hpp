// All that the rest of the program knows of CUDA. A build without it has no_cuda.cpp behind this.
#pragma once

#include <vector>

#include "device/device.hpp"

namespace flowtrack {

struct GpuInfo {
  std::string name;
  int major = 0;  ///< compute capability
  int minor = 0;
  std::size_t memory_bytes = 0;
};

/// Throws an Error that says why, if there is none.
std::vector<GpuInfo> list_gpus();

/// Throws an Error that says why, if that GPU cannot be used.
std::unique_ptr<Device> make_cuda_device(int index);

std::size_t free_gpu_memory(int index);

/// Makes the GPU's context this thread's, as the video decoder's library needs.
void bind_thread_to_gpu(int index);

/// Names a stretch of a thread's time for NVIDIA's profilers.
class ProfilerRange {
 public:
  explicit ProfilerRange(const char* name);
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange();  // NOLINT(performance-trivially-destructible): only without CUDA
};

}  // namespace flowtrack
