#include <fmt/ranges.h>

#include <utility>

#include "cli/command.hpp"
#include "device/cpu_device.hpp"
#include "device/cuda.hpp"
#include "flowtrack/error.hpp"
#include "media/camera.hpp"
#include "media/codecs.hpp"
#include "media/output/video_encoder.hpp"

namespace flowtrack::cli {
namespace {

/// Returns how many there are.
int print_gpus() {
  try {
    int index = 0;
    for (const GpuInfo& gpu : list_gpus()) {
      fmt::print("  GPU {}: {}, compute capability {}.{}, {} MiB\n", index++, gpu.name, gpu.major,
                 gpu.minor, gpu.memory_bytes >> 20);
    }
    return index;
  } catch (const Error& error) {
    fmt::print("  no GPU: {}\n", error.what());
    return 0;
  }
}

void print_cameras() {
  const auto cameras = media::list_cameras();
  if (cameras.empty()) fmt::print("  none\n");
  for (const media::Camera& camera : cameras) {
    fmt::print("  {}: {}", camera.device, camera.name);
    for (std::string format; const media::CameraMode& mode : camera.modes) {
      if (std::exchange(format, mode.format) != mode.format) fmt::print("\n    {:<9}", mode.format);
      fmt::print(" {}x{}@{:.4g}", mode.width, mode.height, mode.rate);
    }
    fmt::print("\n");
  }
}

int print_devices() {
  fmt::print("Backends\n  {}\n", make_cpu_device(0)->name);
  const int gpus = print_gpus();
  fmt::print("Decoders\n  software: {}\n", media::describe_software_decoders());
  for (int gpu = 0; gpu < gpus; ++gpu)
    fmt::print("  NVDEC on GPU {}: {}\n", gpu, media::describe_nvdec(gpu));
  fmt::print("Encoders\n  {}\n", fmt::join(media::working_encoders(), ", "));
  fmt::print("Cameras\n");
  print_cameras();
  return kDone;
}

}  // namespace

Action add_devices(const Flags& /*flags*/) { return print_devices; }

}  // namespace flowtrack::cli
