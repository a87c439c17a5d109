#include "media/output/cuda_context.hpp"

// FFmpeg says so too if there is no driver, and not on standard error.
#define FFNV_LOG_FUNC(...) (void)logctx
#define FFNV_DEBUG_LOG_FUNC(...) (void)logctx
// Before FFmpeg's header, which would otherwise want the toolkit's.
#include <ffnvcodec/dynlink_loader.h>

extern "C" {
#include <libavutil/hwcontext_cuda.h>
}

namespace flowtrack::media {
namespace {

/// The one that the CUDA runtime uses too, and that is likewise kept until the process ends.
CUcontext context_of(int gpu) {
  static CudaFunctions* const kDriver = [] {
    CudaFunctions* loaded = nullptr;
    cuda_load_functions(&loaded, nullptr);
    return loaded;
  }();
  CUdevice device = 0;
  CUcontext context = nullptr;
  const bool found = kDriver != nullptr && kDriver->cuInit(0) == CUDA_SUCCESS &&
                     kDriver->cuDeviceGet(&device, gpu) == CUDA_SUCCESS &&
                     kDriver->cuDevicePrimaryCtxRetain(&context, device) == CUDA_SUCCESS;
  return found ? context : nullptr;
}

}  // namespace

void share_cuda_context(int gpu, AVCodecContext& encoder) {
  CUcontext context = context_of(gpu);
  if (context == nullptr) return;
  AVBufferRef*& device = encoder.hw_device_ctx = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
  if (device == nullptr) return;
  void* cuda = reinterpret_cast<AVHWDeviceContext*>(device->data)->hwctx;
  static_cast<AVCUDADeviceContext*>(cuda)->cuda_ctx = context;
  if (av_hwdevice_ctx_init(device) < 0) av_buffer_unref(&device);
}

}  // namespace flowtrack::media
