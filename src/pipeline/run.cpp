#include "pipeline/run.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/log.hpp"
#include "pipeline/needs.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/report_json.hpp"
#include "pipeline/sinks.hpp"
#include "pipeline/stages.hpp"
#include "render/flow_painter.hpp"
#include "tracking/device_context.hpp"

namespace flowtrack {
namespace {

void add_stages(Pipeline& pipeline, const Needs& needs, const RunOptions& options,
                const RunHooks& hooks, DeviceContext& context, const Frame& shape) {
  auto& stages = pipeline.stages;
  if (needs.points) stages.push_back(make_track_stage(context, options, shape, bool{hooks.steer}));
  if (needs.overlay) stages.push_back(make_overlay_stage(context.device, options));
  if (needs.flow) stages.push_back(make_flow_stage(context, options, shape));
  if (needs.flow_view) stages.push_back(make_flow_view_stage(context.device, options, shape));
}

void add_sinks(Pipeline& pipeline, const Needs& needs, const RunOptions& options,
               const RunHooks& hooks, media::Input& input, OutputSet& files, Report& report) {
  auto& sinks = pipeline.sinks;
  const Outputs& outputs = options.outputs;
  const auto add_video = [&](OutputFile& file, const Frame& shape, Picture Job::*drawing) {
    const media::EncoderOptions encoding{options.encode, options.compute.threads,
                                         options.compute.device, !pipeline.device.is_host(),
                                         report.live};
    auto writer = std::make_unique<media::VideoWriter>(file, input.description(), shape, encoding);
    report.encoder = writer->encoder_name();
    sinks.push_back(make_video_sink(std::move(writer), input, drawing));
  };
  if (hooks.on_frame) {
    sinks.push_back(make_hook_sink(hooks, input,
                                   options.task == Task::track ? &Job::overlay : &Job::flow_view));
  }
  if (needs.tables) sinks.push_back(make_table_sink(files, outputs, report.live));
  if (needs.flow) sinks.push_back(make_flow_sink(files, outputs, report.input));
  if (!outputs.video.empty()) add_video(*files.file(outputs.video), input.shape(), &Job::overlay);
  if (needs.flow_video) {
    add_video(*files.file(outputs.flow_video), shape_of_view(input.shape(), options.flow_view.view),
              &Job::flow_view);
  }
}

void describe(const media::Input& input, Report& report) {
  const media::InputStatus status = input.status();
  report.width = input.shape().width;
  report.height = input.shape().height;
  report.sample_aspect = input.sample_aspect();
  report.live = input.is_live();
  report.start = status.start;
  report.decoder = status.decoder;
  report.damage = status.first_damage;
  report.gaps = status.gaps;
  report.frames.read = status.frames + status.skipped;
  report.frames.dropped += status.skipped;
  report.frames.damaged = status.damaged_frames;
}

/// Fills the files, and all of `report` that tells of that.
void process(const media::Location& location, const RunOptions& options, const RunHooks& hooks,
             OutputSet& files, Report& report) {
  const Needs needs{options, hooks.wants_drawing};
  const auto device = open_device(options.compute);
  report.backend = device->backend();
  report.device = device->name;
  DeviceContext context{*device};
  Stop stop{hooks.stop};
  media::Input input{location,
                     {options.read, options.decode, options.compute.threads,
                      device->is_host() ? nullptr : device.get(), needs.colour, needs.any_video,
                      false, options.mask},
                     stop};
  report.stopped = input.shape().width == 0;
  if (report.stopped) return;

  Pipeline pipeline{.source = std::bind_front(&media::Input::read, &input),
                    .stop = stop,
                    .live = input.is_live(),
                    .expected_seconds = input.expected_seconds(),
                    .device = *device,
                    .in_colour = needs.colour,
                    .stage_name = options.task == Task::track ? "track" : "flow"};
  describe(input, report);
  add_stages(pipeline, needs, options, hooks, context, input.shape());
  add_sinks(pipeline, needs, options, hooks, input, files, report);
  if (hooks.on_start) hooks.on_start(report);
  flow_through(std::move(pipeline), hooks, report);
  describe(input, report);
}

}  // namespace

Report run(const media::Location& location, const RunOptions& options, const RunHooks& hooks) {
  const Clock::time_point started = Clock::now();
  validate(options);
  const Needs needs{options, hooks.wants_drawing};
  OutputSet files{options, location};
  const auto names = names_of(options.outputs);
  Report report{.input = location.name, .outputs = {names.begin(), names.end()}};
  try {
    process(location, options, hooks, files, report);
    report.seconds = seconds_since(started);
    const bool is_empty = report.width == 0 || (needs.flow && report.frames.processed < 2);
    if (is_empty && !report.stopped)
      fail("{} has only one frame, and flow needs two", report.input);
    if (is_empty || (report.stopped && !options.outputs.keep_if_stopped)) {
      report.outputs.clear();
      return report;
    }
    if (OutputFile* file = files.file(options.outputs.report))
      file->write(to_text(to_json(report, options)));
    files.commit(hooks.before_commit);
  } catch (const Error& error) {
    // A live source cannot be read again, so what was written of it outlives a failure.
    const auto kept = report.live ? files.keep_recordings() : std::vector<std::string>{};
    if (kept.empty()) throw;
    fail("{}; the recording so far is in {}", error.what(), fmt::join(kept, " and "));
  }
  for (const std::string& warning : report.warnings) log().warn("{}", warning);
  return report;
}

Report run(const std::string& input, const RunOptions& options, const RunHooks& hooks) {
  return run(media::locate(input), options, hooks);
}

}  // namespace flowtrack
