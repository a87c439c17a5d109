#include "kernels/cuda/run_step.cuh"
#include "kernels/image/steps.hpp"

namespace flowtrack::kernels::cuda {

template <>
inline constexpr int kWarpsPerBlock<SurveyTiles> = 8;

cudaError_t run(const ImageStep& any, cudaStream_t stream) {
  return std::visit([=](const auto& step) { return run_step(step, nullptr, stream); }, any);
}

}  // namespace flowtrack::kernels::cuda
