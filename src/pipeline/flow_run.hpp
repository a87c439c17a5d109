#pragma once

#include "pipeline/run.hpp"
#include "render/flow_painter.hpp"

namespace flowtrack {

struct FlowRunOptions {
  FlowView view = FlowView::colour;
  double full_scale = 0;          ///< pixels a frame; 0 follows the motion
  std::filesystem::path picture;  ///< a PNG of the view, for an input of two frames
  std::filesystem::path flo;      ///< folders
  std::filesystem::path kitti;
};

/// Two image files as one input. Throws if they differ in size.
media::Location image_pair(const std::string& first, const std::string& second);

/// Takes one input to its dense flow, as run_track does to its tracks.
Report run_flow(const RunOptions& options, const FlowRunOptions& flow, const Stop& stop,
                const Audience& audience = {});

}  // namespace flowtrack
