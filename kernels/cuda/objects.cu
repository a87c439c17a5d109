#include "kernels/cuda/run_step.cuh"
#include "kernels/objects/steps.hpp"

namespace flowtrack::kernels::cuda {

cudaError_t run(const ObjectStep& any, cudaStream_t stream) {
  return std::visit([=](const auto& step) { return run_step(step, nullptr, stream); }, any);
}

}  // namespace flowtrack::kernels::cuda
