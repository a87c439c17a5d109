#include "device/device.hpp"

#include "core/fail.hpp"
#include "device/cpu_device.hpp"
#include "device/cuda.hpp"

namespace flowtrack {

OpenDevice open_device(const Compute& compute) {
  constexpr int kMaxThreads = 1024;
  if (compute.threads < 0 || compute.threads > kMaxThreads) {
    fail<UsageError>("threads must be from 0 to {}, not {}", kMaxThreads, compute.threads);
  }
  OpenDevice opened;
  std::string reason;
  if (compute.backend != Backend::cpu) {
    try {
      opened.device = make_cuda_device(compute.device);
    } catch (const Error& error) {
      if (compute.backend == Backend::cuda) fail("cannot use CUDA: {}", error.what());
      reason = fmt::format(", because {}", error.what());
    }
  }
  if (!opened.device) opened.device = make_cpu_device(compute.threads);
  opened.description = opened.device->name() + reason;
  return opened;
}

}  // namespace flowtrack
