#include "kernels/cuda/run_step.cuh"
#include "kernels/points/steps.hpp"

namespace flowtrack::kernels::cuda {

template <>
inline constexpr int kResidentBlocks<FollowPlain, NarrowTiling> = 12;
template <>
inline constexpr int kResidentBlocks<StepPoints, NarrowTiling> = 10;
template <>
inline constexpr int kResidentBlocks<JudgeMatches, NarrowTiling> = 10;
template <>
inline constexpr int kResidentBlocks<SettlePoints, NarrowTiling> = 16;

bool is_scan(const PointStep& any) {
  return std::visit([]<class Step>(const Step&) { return ScanStep<Step>; }, any);
}

cudaError_t run(const PointStep& any, Counts* scratch, cudaStream_t stream) {
  return std::visit(
      [=]<class Step>(const Step& step) {
        if constexpr (std::is_same_v<Step, FollowPlain> || std::is_same_v<Step, CarryRequests>) {
          if (2 * step.state.settings.flow.radius + 1 > NarrowTiling::kSide)
            return run_step<WideTiling>(step, scratch, stream);
        }
        return run_step(step, scratch, stream);
      },
      any);
}

cudaError_t probe() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, each_thread<ClaimCells>);
}

}  // namespace flowtrack::kernels::cuda
