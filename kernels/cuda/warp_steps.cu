// The steps that give a warp to each item.

#include "kernels/cuda/chain.cuh"
#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/warp_lanes.cuh"

namespace flowtrack::kernels::cuda {
namespace {

/// Points take very different times, and a block holds its registers until its last warp is done.
constexpr int kWarpsPerBlock = 2;

template <class Step>
constexpr bool kUsesWindow =
    std::is_same_v<Step, FollowPlain> || std::is_same_v<Step, CarryRequests>;

/// How many blocks share a multiprocessor, and so how many registers a thread may have.
template <class Step, class Tiling>
constexpr int kResidentBlocks = 8;
template <>
constexpr int kResidentBlocks<FollowPlain, NarrowTiling> = 12;
template <>
constexpr int kResidentBlocks<StepPoints, NarrowTiling> = 10;
template <>
constexpr int kResidentBlocks<JudgeMatches, NarrowTiling> = 10;
template <>
constexpr int kResidentBlocks<SettlePoints, NarrowTiling> = 16;

template <class Step, class Tiling>
__global__ void __launch_bounds__(kWarpsPerBlock* kLanes, kResidentBlocks<Step, Tiling>)
    each_warp(const FT_GRID_CONSTANT Step step) {
  join_chain();
  // The shuffle tells the compiler that the item, and all that follows from it, is warp-uniform.
  const int item = __shfl_sync(kWholeWarp, blockIdx.x * kWarpsPerBlock + threadIdx.x / kLanes, 0);
  if (item >= step.count()) return;
  step.template run<WarpLanes<Tiling>>(item);
}

template <class Tiling, class Step>
cudaError_t launch_warps(const Step& step, cudaStream_t stream) {
  return launch<each_warp<Step, Tiling>>(divide_up(step.count(), kWarpsPerBlock),
                                         kWarpsPerBlock * kLanes, stream, step);
}

}  // namespace

cudaError_t run(const WarpStep& any, cudaStream_t stream) {
  return std::visit(
      [=]<class Step>(const Step& step) {
        if constexpr (kUsesWindow<Step>) {
          if (2 * step.state.settings.flow.radius + 1 > NarrowTiling::kSide) {
            return launch_warps<WideTiling>(step, stream);
          }
        }
        return launch_warps<NarrowTiling>(step, stream);
      },
      any);
}

}  // namespace flowtrack::kernels::cuda
