// Each subject adds the stages and sinks that a run asks of it.
#pragma once

#include "core/option_table.hpp"
#include "pipeline/needs.hpp"
#include "pipeline/output_set.hpp"
#include "pipeline/pipeline.hpp"

namespace flowtrack {

class DeviceContext;

/// What a pipeline's parts are made from. It outlives them.
struct Run {
  const RunOptions& options;
  const RunHooks& hooks;
  Needs needs;
  DeviceContext& context;
  const media::Location& location;
  media::Input& input;
  OutputSet& files;
  Report& report;
};

// In the order of their work.
void add_point_parts(const Run& run, Pipeline& pipeline);
void add_object_parts(const Run& run, Pipeline& pipeline);
/// It first follows the user's marks backward, which reads the input up to the last of them.
void add_backward_parts(const Run& run, Pipeline& pipeline);
void add_table_parts(const Run& run, Pipeline& pipeline);
void add_overlay_parts(const Run& run, Pipeline& pipeline);
void add_flow_parts(const Run& run, Pipeline& pipeline);

/// For a mark in a frame that never came. Where damage may be why, it only warns.
void refuse_past_the_end(std::string_view given, std::int64_t frame, const media::Input& input,
                         Report& report);

/// Encodes that drawing of each job, which is like `shape`, with the input's timing and sound.
std::unique_ptr<Sink> make_video_sink(const Run& run, OutputFile& file, const Frame& shape,
                                      Picture Job::*drawing);

}  // namespace flowtrack
