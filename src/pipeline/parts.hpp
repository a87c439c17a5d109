// Each subject adds the stages and sinks that a run asks of it.
#pragma once

#include "core/option_table.hpp"
#include "pipeline/output_set.hpp"
#include "pipeline/pipeline.hpp"

namespace flowtrack {

class DeviceContext;

/// The work that a run's task and outputs call for.
struct Needs {
  bool points = false;
  bool overlay = false;
  bool flow = false;
  bool flow_view = false;
  bool video = false;
};

Needs needs_of(const RunOptions& options, bool wants_drawing = false);

/// What a pipeline's parts are made from. It outlives them.
struct Run {
  const RunOptions& options;
  const RunHooks& hooks;
  Needs needs;
  DeviceContext& context;
  media::Input& input;
  OutputSet& files;
  Report& report;
};

void add_track_parts(const Run& run, Pipeline& pipeline);
void add_flow_parts(const Run& run, Pipeline& pipeline);

/// Encodes that drawing of each job, which is like `shape`, with the input's timing and sound.
std::unique_ptr<Sink> make_video_sink(const Run& run, OutputFile& file, const Frame& shape,
                                      Picture Job::*drawing);

}  // namespace flowtrack
