// Tracks frames that are made on the GPU, in place and after the work of the caller's stream.
// An upload stands in for whatever makes them: a decoder, a renderer, a network.

#include <cuda_runtime_api.h>

#include <flowtrack/flowtrack.hpp>
#include <iostream>

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw flowtrack::Error{cudaGetErrorString(status)};
}

}  // namespace

int main(int argc, char** argv) try {
  flowtrack::Tracker tracker{{}, {.backend = flowtrack::Backend::cuda}};
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  std::unique_ptr<void, cudaError_t (*)(void*)> pixels{nullptr, cudaFree};
  std::size_t pitch = 0;

  flowtrack::VideoReader video{argc > 1 ? argv[1] : "demo"};
  for (const flowtrack::Frame& frame : video) {
    if (!pixels) {
      void* memory = nullptr;
      check(cudaMallocPitch(&memory, &pitch, frame.width, frame.height));
      pixels.reset(memory);
    }
    check(cudaMemcpy2DAsync(pixels.get(), pitch, frame.planes[0], frame.strides[0], frame.width,
                            frame.height, cudaMemcpyHostToDevice, stream));
    const flowtrack::TrackedFrame& result =
        tracker.track({.width = frame.width,
                       .height = frame.height,
                       .planes = {static_cast<const std::uint8_t*>(pixels.get())},
                       .strides = {static_cast<std::ptrdiff_t>(pitch)},
                       .time = frame.time,
                       .on_gpu = true,
                       .cuda_stream = stream});
    std::cout << result.time << " s: " << result.tracks.size() << " points\n";
  }
  check(cudaStreamDestroy(stream));
} catch (const flowtrack::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
