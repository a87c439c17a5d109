#include "support/backends.hpp"

#include "device/cpu_device.hpp"
#include "device/cuda.hpp"
#include "flowtrack/error.hpp"
#include "kernels/cpu/kernel_set.hpp"

namespace flowtrack::test {

std::string why_no_gpu() {
  try {
    make_cuda_device(0);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

bool gpu_is_required() {
  const char* value = std::getenv("FLOWTRACK_REQUIRE_GPU");
  return value != nullptr && std::string_view{value} == "1";
}

std::vector<std::string> fast_devices() {
  std::vector<std::string> names{"cuda"};
  for (const auto* set : kernels::cpu::simd_kernels()) names.emplace_back(set->name);
  return names;
}

std::unique_ptr<Device> make_device(const std::string& name, int threads) {
  if (name == "cuda") return make_cuda_device(0);
  for (const auto* set : kernels::cpu::simd_kernels()) {
    if (name == set->name) return make_cpu_device(threads, set);
  }
  return make_cpu_device(threads, &kernels::cpu::scalar_kernels());
}

}  // namespace flowtrack::test
