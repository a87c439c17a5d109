// As much of libcuda.so.1 as FFmpeg needs to open NVENC. It has two GPUs, and a context is the
// address of its GPU's number.

#include <array>

namespace {

std::array<int, 2> gpus{0, 1};

}  // namespace

extern "C" {

int cuDeviceGetCount(int* count) {
  *count = gpus.size();
  return 0;
}

int cuDeviceGet(int* device, int index) {
  constexpr int kInvalidDevice = 101;
  *device = index;
  return index < std::ssize(gpus) ? 0 : kInvalidDevice;
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
  *context = &gpus.at(device);
  return 0;
}

}  // extern "C"
