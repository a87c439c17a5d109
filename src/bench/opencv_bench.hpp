#pragma once

#include "bench/workload.hpp"

namespace flowtrack::bench {

/// Times an OpenCvTracker on `workload.points`.
Measurement measure_opencv(const Workload& workload, int threads, const Budget& budget);

}  // namespace flowtrack::bench
