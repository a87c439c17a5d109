// The speed of dense flow on frames in memory.
#pragma once

#include "bench/loop.hpp"
#include "bench/measurement.hpp"

namespace flowtrack::bench {

/// Frames on the device, flow left there, and a wait for each frame.
Measurement measure_flow(const Loop& clip, Device& device, const Budget& budget);

/// OpenCV's DIS with its medium preset, on the CPU.
Measurement measure_dis(const Loop& clip, int threads, const Budget& budget);

}  // namespace flowtrack::bench
