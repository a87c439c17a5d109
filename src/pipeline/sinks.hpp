// Every sink. What they are given must outlive them.
#pragma once

#include "media/output/video_writer.hpp"
#include "pipeline/job.hpp"
#include "pipeline/output_set.hpp"

namespace flowtrack {

/// Gives each job to `hooks.on_frame`, with that drawing.
std::unique_ptr<Sink> make_hook_sink(const RunHooks& hooks, const media::Input& input,
                                     Picture Job::*drawing);

/// Tracks and events. A `live` run writes each frame at once.
std::unique_ptr<Sink> make_table_sink(OutputSet& files, const Outputs& names, bool live);

/// The folders of dense flow, and its view if that is a PNG.
std::unique_ptr<Sink> make_flow_sink(OutputSet& files, const Outputs& names, std::string input);

/// That drawing of each job, with the input's timing and sound.
std::unique_ptr<Sink> make_video_sink(std::unique_ptr<media::VideoWriter> writer,
                                      media::Input& input, Picture Job::*drawing);

}  // namespace flowtrack
