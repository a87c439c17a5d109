// The speed of point tracking on frames in memory. docs/performance.md gives the method.
#pragma once

#include "bench/workload.hpp"

namespace flowtrack::bench {

/// The corners that flowtrack detects in the clip's first frame.
std::vector<Vec2> detect_points(const Loop& clip, int count, const Compute& compute);

/// Frames on the device, results left there, and a wait for each frame.
Measurement measure_tracker(const Workload& workload, Device& device, const Compute& compute,
                            const Budget& budget);

/// From pinned host frames to results on the host, with frames in flight.
Measurement measure_with_upload(const Workload& workload, Device& device, const Compute& compute,
                                const Budget& budget);

}  // namespace flowtrack::bench
