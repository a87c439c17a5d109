// Launchers of the CUDA kernels. Each queues its work on `stream` and returns the launch's status.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/common/step.hpp"
#include "kernels/common/subjects.hpp"
#include "kernels/image/corners.hpp"

namespace flowtrack::kernels::cuda {

/// Fills every level, with its border, from `source` made gray and blurred.
cudaError_t build_pyramid(const Source& source, Filter blur, const Pyramid& pyramid,
                          cudaStream_t stream);

cudaError_t find_corners(const CornerSearch& search, cudaStream_t stream);

/// The Counts of device memory that a scan needs, enough for 2^26 items.
inline constexpr int kScanScratch = 1 << 18;
bool is_scan(const PointStep& any);

cudaError_t run(const PointStep& any, Counts* scratch, cudaStream_t stream);
cudaError_t run(const DenseStep& any, cudaStream_t stream);
cudaError_t run(const DrawStep& any, cudaStream_t stream);
cudaError_t run(const ImageStep& any, cudaStream_t stream);
cudaError_t run(const ObjectStep& any, cudaStream_t stream);

/// Whether this build has code that the current GPU can run.
cudaError_t probe();

}  // namespace flowtrack::kernels::cuda
