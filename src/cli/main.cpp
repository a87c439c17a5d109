#include <array>

#include "cli/command.hpp"

int main(int argc, char** argv) {
  using namespace flowtrack::cli;
  const std::array commands{
      Command{"track", "Follow points through a video, a camera or a stream", add_track},
      Command{"batch", "Track a folder of recordings", add_batch},
      Command{"flow", "Dense optical flow: the motion of every pixel", add_flow},
      Command{"bench", "Measure speed or accuracy, beside OpenCV's", add_bench},
      Command{"devices", "List GPUs, decoders, encoders and cameras", add_devices},
  };
  return run_program("Real-time optical-flow tracking", commands, argc, argv);
}
