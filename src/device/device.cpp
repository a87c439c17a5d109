#include "device/device.hpp"

#include "core/fail.hpp"
#include "device/cpu_device.hpp"
#include "device/cuda.hpp"

namespace flowtrack {

std::unique_ptr<Device> open_device(const Compute& compute) {
  constexpr int kMaxThreads = 1024;
  if (compute.threads < 0 || compute.threads > kMaxThreads) {
    fail<UsageError>("threads must be from 0 to {}, not {}", kMaxThreads, compute.threads);
  }
  if (compute.backend == Backend::cpu) return make_cpu_device(compute.threads);
  try {
    return make_cuda_device(compute.device);
  } catch (const Error& error) {
    if (compute.backend == Backend::cuda) fail("cannot use CUDA: {}", error.what());
    auto cpu = make_cpu_device(compute.threads);
    cpu->name += fmt::format(", because {}", error.what());
    return cpu;
  }
}

}  // namespace flowtrack
