#include "media/output/cuda_context.hpp"

// Before FFmpeg's header, which would otherwise want the toolkit's.
#include <ffnvcodec/dynlink_loader.h>

extern "C" {
#include <libavutil/hwcontext_cuda.h>
}

#include "device/cuda.hpp"

namespace flowtrack::media {
namespace {

CUcontext context_of(int gpu) {
  static CudaFunctions* const kDriver = [] {
    CudaFunctions* loaded = nullptr;
    cuda_load_functions(&loaded, nullptr);
    return loaded;
  }();
  bind_thread_to_gpu(gpu);
  CUcontext context = nullptr;
  // These headers have no call that only looks.
  if (kDriver != nullptr && kDriver->cuCtxPopCurrent(&context) == CUDA_SUCCESS)
    kDriver->cuCtxPushCurrent(context);
  return context;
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
