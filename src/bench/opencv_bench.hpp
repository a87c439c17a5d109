#pragma once

#include "bench/workload.hpp"

namespace flowtrack::bench {

/// cv::calcOpticalFlowPyrLK on `workload.points`, with its window, levels and stopping rule and
/// each pyramid built once; forward and back if the options have a backward limit.
Measurement measure_opencv(const Workload& workload, int threads, const Budget& budget);

}  // namespace flowtrack::bench
