// Launching a kernel so that it starts up while the one before it is still winding down.
//
// A frame is a chain of some twenty short kernels, and the gaps between ordinary launches would be
// a good part of its time. From Hopper on, programmatic dependent launch hides them.
//
// No kernel triggers the next before its own end. Blocks that start early crowd onto whichever
// multiprocessors have room, and those then finish last.
#pragma once

#include <cuda_runtime.h>

// A step is read where the launch put it. Before Volta that place has no address, so it is copied.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define FT_GRID_CONSTANT
#else
#define FT_GRID_CONSTANT __grid_constant__
#endif

namespace flowtrack::kernels::cuda {

/// Every kernel's first statement: waits until the kernel before has ended and its writes show.
__device__ __forceinline__ void join_chain() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

template <auto Kernel, class... Arguments>
cudaError_t launch_sharing(dim3 blocks, dim3 threads, unsigned shared_bytes, cudaStream_t stream,
                           const Arguments&... arguments) {
  if (blocks.x == 0 || blocks.y == 0) return cudaSuccess;
  // Code that was compiled for an older GPU does not wait, so it must not start early.
  thread_local const bool waits = [] {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, Kernel) == cudaSuccess && attributes.ptxVersion >= 90;
  }();
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks, threads, shared_bytes, stream, &early, waits ? 1U : 0U};
  return cudaLaunchKernelEx(&config, Kernel, arguments...);
}

template <auto Kernel, class... Arguments>
cudaError_t launch(dim3 blocks, dim3 threads, cudaStream_t stream, const Arguments&... arguments) {
  return launch_sharing<Kernel>(blocks, threads, 0, stream, arguments...);
}

}  // namespace flowtrack::kernels::cuda
