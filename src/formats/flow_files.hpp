// Dense flow in the formats of the two benchmarks. docs/formats.md describes them.
#pragma once

#include <string>
#include <vector>

#include "flowtrack/flow.hpp"

namespace flowtrack {

/// A Middlebury .flo file is this, followed by `flo_body`.
std::string flo_header(const FlowField& flow);
std::string_view flo_body(const FlowField& flow);

/// Red, green and blue of a KITTI 16-bit PNG. `flow` must have its validity.
std::vector<std::uint16_t> kitti_samples(const FlowField& flow);

}  // namespace flowtrack
