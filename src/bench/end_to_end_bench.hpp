// The speed of whole runs, from the decoder to the outputs.
#pragma once

#include "bench/suite.hpp"

namespace flowtrack::bench {

/// Runs the suite's input to tracks, and then to a video too. The demo is first made an H.264 file.
/// Returns the input's first sign of damage, if it has one.
std::string measure_end_to_end(const Suite& suite, const Stop& stop,
                               const std::function<void(const Measurement&)>& report);

}  // namespace flowtrack::bench
