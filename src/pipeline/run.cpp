#include "pipeline/run.hpp"

#include <future>

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/log.hpp"
#include "pipeline/parts.hpp"
#include "pipeline/report_json.hpp"
#include "tracking/device_context.hpp"

namespace flowtrack {
namespace {

class HookSink final : public Sink {
 public:
  explicit HookSink(const Run& run) : run_{run} {}

  void write(Job& job) override {
    const Picture& drawing = run_.options.task == Task::track ? job.overlay : job.flow_view;
    run_.hooks.on_frame({job.input.index, job.tracked, job.flow, drawing.frame(), job.latency,
                         [&] { return run_.input.origin_of(job.input); }});
  }

 private:
  const Run& run_;
};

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
  const Needs needs = needs_of(options, hooks);
  // CUDA takes a while to start. A file can be opened meanwhile, but live frames would go stale.
  const auto opening = std::async(std::launch::async, open_device, options.compute).share();
  if (is_live(location, options.read)) opening.get();
  const auto gpu = [&] { return opening.get()->is_host() ? nullptr : opening.get().get(); };
  Stop stop{hooks.stop};
  media::Input input{location,
                     {options.read, options.decode, options.compute.threads, gpu, needs.colour,
                      needs.video, media::Content::picture, options.mask},
                     stop};
  Device* const device = opening.get().get();
  report.backend = device->backend();
  report.device = device->name;
  DeviceContext context{*device};
  report.stopped = input.shape().width == 0;
  if (report.stopped) return;

  const Run run{options, hooks, needs, context, location, input, files, report};
  Pipeline pipeline{.source = std::bind_front(&media::Input::read, &input),
                    .stop = stop,
                    .live = input.is_live(),
                    .expected_seconds = input.expected_seconds(),
                    .device = *device,
                    .in_colour = needs.colour,
                    .stage_name = options.task == Task::track ? "track" : "flow"};
  describe(input, report);
  if (hooks.on_frame) pipeline.add<HookSink>(run);
  if (options.direction != Direction::backward) {
    add_point_parts(run, pipeline);
    add_object_parts(run, pipeline);
  }
  // The sinks come first, so that a bad output is refused before the long work.
  Pipeline later{.stop = stop, .device = *device};
  add_table_parts(run, later);
  add_overlay_parts(run, later);
  add_backward_parts(run, pipeline);
  if (report.stopped) return;
  std::ranges::move(later.stages, std::back_inserter(pipeline.stages));
  std::ranges::move(later.sinks, std::back_inserter(pipeline.sinks));
  add_flow_parts(run, pipeline);
  if (hooks.on_start) hooks.on_start(report);
  flow_through(std::move(pipeline), hooks, report);
  describe(input, report);
}

}  // namespace

void refuse_past_the_end(std::string_view given, std::int64_t frame, const media::Input& input,
                         Report& report) {
  if (report.stopped) return;
  const media::InputStatus status = input.status();
  const std::string line =
      fmt::format("{}: there is no frame {}; the last is {}", given, frame, status.frames - 1);
  if (status.damage == 0 && !input.is_live()) throw Error{line};
  report.warnings.push_back(line);
}

Report run(const media::Location& location, const RunOptions& options, const RunHooks& hooks) {
  const Clock::time_point started = Clock::now();
  validate(options);
  check_nothing_is_in_vain(options, hooks);
  if (options.direction != Direction::forward &&
      (is_live(location, options.read) || location.kind == media::Location::Kind::pipe))
    fail<UsageError>(
        "{} can be read only once, so --direction must be forward; save it as a file first",
        location.name);
  OutputSet files{options, location};
  const auto names = names_of(options.outputs);
  Report report{.input = location.name, .outputs = {names.begin(), names.end()}};
  try {
    process(location, options, hooks, files, report);
    report.seconds = seconds_since(started);
    const bool is_empty =
        report.frames.processed == 0 || (needs_of(options).flow && report.frames.processed < 2);
    if (is_empty && !report.stopped)
      fail("{} has only one frame, and flow needs two", report.input);
    if (is_empty || (report.stopped && !options.outputs.keep_if_stopped)) {
      report.outputs.clear();
      return report;
    }
    if (OutputFile* file = files.file(options.outputs.report))
      file->write(to_text(to_json(report, options)));
    files.commit(hooks.before_commit);
  } catch (const std::exception& error) {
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
