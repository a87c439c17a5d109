#pragma once

#include "device/device.hpp"
#include "kernels/cpu/kernel_set.hpp"

namespace flowtrack {

/// With 0 threads, one for each core; without a kernel set, the fastest.
std::unique_ptr<Device> make_cpu_device(int threads,
                                        const kernels::cpu::KernelSet* kernels = nullptr);

}  // namespace flowtrack
