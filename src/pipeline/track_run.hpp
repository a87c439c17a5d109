#pragma once

#include <vector>

#include "formats/points_file.hpp"
#include "pipeline/run.hpp"

namespace flowtrack {

struct TrackOptions {
  Settings settings;
  AddedPoints points;
  std::filesystem::path mask;
  std::filesystem::path config;  ///< that the settings came from, so that no output replaces it
  std::vector<std::filesystem::path> tracks;  ///< .npz, or else CSV
  std::filesystem::path events;
  /// Also gets each frame's result, on a thread of the pipeline.
  std::function<void(const TrackedFrame&)> on_frame;
};

/// Tracks one input to its outputs. Throws if it fails; stopping and damage are in the report.
Report run_track(const RunOptions& options, const TrackOptions& track, const Stop& stop,
                 const Audience& audience = {});

}  // namespace flowtrack
