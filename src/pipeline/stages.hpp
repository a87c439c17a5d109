// Every stage. What they are given must outlive them.
#pragma once

#include "pipeline/job.hpp"

namespace flowtrack {

class DeviceContext;

/// Fills Job::tracked, for frames like `shape`. With `is_steered`, it keeps room for edits.
std::unique_ptr<Stage> make_track_stage(DeviceContext& context, const RunOptions& options,
                                        const Frame& shape, bool is_steered);

/// Draws Job::tracked as Job::overlay.
std::unique_ptr<Stage> make_overlay_stage(Device& device, const RunOptions& options);

/// Fills Job::flow.
std::unique_ptr<Stage> make_flow_stage(DeviceContext& context, const RunOptions& options,
                                       const Frame& shape);

/// Draws Job::flow as Job::flow_view.
std::unique_ptr<Stage> make_flow_view_stage(Device& device, const RunOptions& options,
                                            const Frame& shape);

}  // namespace flowtrack
