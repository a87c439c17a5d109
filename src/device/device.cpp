#include "device/device.hpp"

#include "core/fail.hpp"
#include "device/cpu_device.hpp"
#include "device/cuda.hpp"

namespace flowtrack {

std::unique_ptr<Device> open_device(const Compute& compute) {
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
