#include "pipeline/needs.hpp"

#include <set>

#include "core/fail.hpp"
#include "device/corners.hpp"
#include "formats/marks.hpp"
#include "pipeline/output_set.hpp"
#include "render/plot.hpp"

namespace flowtrack {
namespace {

void refuse_if(bool is_wrong, std::string_view message) {
  if (is_wrong) fail<UsageError>("{}", message);
}

std::size_t count_ids(const auto& marks) {
  std::set<std::int64_t> ids;
  for (const auto& mark : marks) ids.insert(mark.id);
  return ids.size();
}

void check_pin(const std::vector<AddedObject>& objects) {
  refuse_if(std::ranges::count(objects, Shape::quad, &AddedObject::shape) == 0,
            "--pin needs a --quad to go on");
  for (const AddedObject& object : objects) {
    if (winding_of(as_quad(object.corners)) < 0)
      fail<UsageError>(
          "{}: the pinned image would be mirrored; give the corners clockwise from the top left",
          where_given(object));
  }
}

}  // namespace

Needs needs_of(const RunOptions& options, const RunHooks& hooks) {
  const Outputs& outputs = options.outputs;
  const bool is_track = options.task == Task::track;
  const bool tables = !names_of({.tracks = outputs.tracks,
                                 .events = outputs.events,
                                 .objects = outputs.objects,
                                 .measures = outputs.measures,
                                 .plot = outputs.plot})
                           .empty();
  Needs needs;
  needs.overlay = !outputs.video.empty() || (is_track && hooks.wants_drawing);
  needs.tracking = is_track || needs.overlay || tables;
  needs.objects = needs.tracking && (!options.objects.empty() || hooks.steer);
  needs.points = needs.tracking && (options.tracker.max_points > 0 ||
                                    !options.added.points.empty() || hooks.steer || !needs.objects);
  needs.flow_view = !outputs.flow_video.empty() || (!is_track && hooks.wants_drawing);
  needs.flow = !is_track || needs.flow_view || !outputs.flo.empty() || !outputs.kitti.empty();
  needs.video = !outputs.video.empty() || !outputs.flow_video.empty();
  const bool boxes =
      hooks.steer || std::ranges::count(options.objects, Shape::box, &AddedObject::shape) > 0;
  needs.colour = needs.overlay || (needs.flow_view && options.flow_view.view != FlowView::colour) ||
                 (needs.points && options.tracker.channel != Channel::luma) ||
                 (needs.objects && boxes);
  return needs;
}

void check_nothing_is_in_vain(const RunOptions& options, const RunHooks& hooks) {
  const Needs needs = needs_of(options, hooks);
  const Outputs& outputs = options.outputs;
  const std::size_t marked = count_ids(options.added.points) + count_ids(in_order(options.objects));
  refuse_if(!needs.tracking && (marked > 0 || !options.mask.empty()),
            "points, objects and a mask are for a run that tracks, and not for dense flow alone");
  refuse_if(!needs.points && !options.mask.empty(),
            "--mask is for points, and does not bound a box or a quad");
  refuse_if(marked == 0 && options.direction != Direction::forward,
            "--direction is for your own points and objects; give a --point, --box or --quad");
  refuse_if(options.direction == Direction::backward && options.tracker.max_points > 0,
            "detected points go only forward; pass --direction both, or --max-points 0");
  refuse_if(!needs.objects && (options.blur_objects || !outputs.objects.empty()),
            "there is no object to blur or to write; give a --box or a --quad");
  refuse_if(!needs.overlay && (options.blur_objects || !options.pin.empty()),
            "--blur-objects and --pin need a video to go into; name one with -o");
  refuse_if(options.blur_objects && needs.flow_view && options.flow_view.view != FlowView::colour,
            "that view of the flow would show the picture without its blur; pass --view colour");
  refuse_if(!needs.points && options.tracker.channel != Channel::luma,
            "--channel is for points; a box sees all colours, and a quad luma");
  refuse_if(
      !needs.points && !names_of({.tracks = outputs.tracks, .events = outputs.events}).empty(),
      "there are no points for the tracks or events; boxes and quads go to --objects");
  if (!options.pin.empty()) check_pin(options.objects);
  refuse_if(
      marked == 0 && !hooks.steer && !(outputs.measures.empty() && outputs.plot.empty()),
      "--measures and --plot are of your own points and objects; give a --point, --box or --quad");
  refuse_if(
      options.measure != MeasureOptions{} && outputs.measures.empty() && outputs.plot.empty() &&
          (hooks.steer || !hooks.on_frame),
      "--scale and --smoothing are for --measures and --plot; tracks and objects stay in pixels");
  if (!outputs.plot.empty() && marked > Plot::kMostSeries)
    fail<UsageError>("a plot can tell {} points and objects apart, not {}; use --measures",
                     Plot::kMostSeries, marked);
}

}  // namespace flowtrack
