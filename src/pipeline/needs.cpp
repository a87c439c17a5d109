#include "pipeline/needs.hpp"

#include <algorithm>

#include "formats/file_names.hpp"

namespace flowtrack {

Needs::Needs(const RunOptions& options, bool wants_drawing) {
  const Outputs& outputs = options.outputs;
  const bool is_track = options.task == Task::track;
  overlay = !outputs.video.empty() || (is_track && wants_drawing);
  tables = !outputs.events.empty() ||
           !std::ranges::all_of(outputs.tracks, &std::filesystem::path::empty);
  points = is_track || overlay || tables;
  flow_view = !outputs.flow_video.empty() || (!is_track && wants_drawing);
  flow_video = !outputs.flow_video.empty() && !has_extension(outputs.flow_video, ".png");
  flow = !is_track || flow_view || !outputs.flo.empty() || !outputs.kitti.empty();
  colour = overlay || flow_view || (points && options.tracker.channel != Channel::luma);
  any_video = !outputs.video.empty() || flow_video;
}

}  // namespace flowtrack
