#pragma once

#include "device/device.hpp"

namespace flowtrack {

namespace kernels::cpu {
struct KernelSet;
}

/// With 0 threads, one for each core; without a kernel set, the fastest.
std::unique_ptr<Device> make_cpu_device(int threads,
                                        const kernels::cpu::KernelSet* kernels = nullptr);

}  // namespace flowtrack
