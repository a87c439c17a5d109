#pragma once

#include "bench/loop.hpp"
#include "bench/measurement.hpp"

namespace flowtrack::bench {

/// One box in the middle of frames on the device, a third as wide and high as they are.
Measurement measure_box(const Loop& clip, Device& device, const Budget& budget);

}  // namespace flowtrack::bench
