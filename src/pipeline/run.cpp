#include "pipeline/run.hpp"

#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/log.hpp"
#include "formats/file_names.hpp"

namespace flowtrack {
namespace {

namespace fs = std::filesystem;

class VideoSink final : public Sink {
 public:
  VideoSink(OutputFile& file, media::Input& input, const Frame& shape,
            const media::EncoderOptions& options)
      : input_{input}, writer_{file, input.description(), shape, options} {}

  [[nodiscard]] const char* name() const override { return "encode"; }
  [[nodiscard]] std::string encoder_name() const { return writer_.encoder_name(); }

  void write(Job& job) override {
    writer_.write(job.drawing.frame(), job.input.ticks, job.input.length);
    writer_.write_audio(job.input.audio);
  }

  void finish() override {
    writer_.write_audio(input_.finish_audio());
    writer_.finish();
    if (writer_.met_damaged_sound()) input_.note_damage("some of its sound cannot be decoded");
  }

 private:
  media::Input& input_;
  media::VideoWriter writer_;
};

}  // namespace

bool is_live_input(const RunOptions& options) {
  using Kind = media::Location::Kind;
  return options.reading.realtime || options.input.kind == Kind::camera ||
         options.input.kind == Kind::url;
}

Run::Run(const RunOptions& options, const Stop& stop, Audience audience,
         std::vector<fs::path> outputs, std::vector<fs::path> inputs)
    : options_{options}, callers_stop_{stop}, stop_{&stop}, audience_{std::move(audience)} {
  outputs.insert(outputs.begin(), options.video);
  outputs.push_back(options.report);
  std::erase(outputs, fs::path{});
  inputs.insert(inputs.end(), options.input.files.begin(), options.input.files.end());
  check_outputs_are_distinct(outputs, inputs);
  if (!options.video.empty())
    media::check_video_name(options.video, is_regular_output(options.video));
  check_format_of_name(options.report, "a report", {".json"});
  for (const fs::path& name : outputs) {
    files_.emplace_back(name, options.overwrite, is_live_input(options) && name != options.report);
    report_.outputs.push_back(name.string());
  }
  device_ = open_device(options.compute);
  report_.input = options.input.name;
  report_.backend = device_->backend();
  report_.device = device_->name;
}

OutputFile* Run::output(const fs::path& name) {
  const auto file = std::ranges::find(files_, name.string(), &OutputFile::name);
  return file != files_.end() ? &*file : nullptr;
}

OutputFolder* Run::add_folder(const fs::path& name, const std::string& extension) {
  if (name.empty()) return nullptr;
  report_.outputs.push_back(name.string());
  return &folders_.emplace_back(name, extension, options_.overwrite, options_.input.files);
}

Compute Run::compute() const {
  return {report_.backend, options_.compute.device, options_.compute.threads};
}

bool Run::open_input(const fs::path& mask, bool needs_colour) {
  media::InputOptions& reading = options_.reading;
  reading.mask = mask;
  reading.threads = options_.compute.threads;
  reading.wants_colour = needs_colour || draws();
  reading.wants_audio = !options_.video.empty();
  if (report_.backend == Backend::cuda) reading.gpu = device_.get();
  input_ = std::make_unique<media::Input>(options_.input, reading, stop_);
  report_.width = input_->shape().width;
  report_.height = input_->shape().height;
  report_.live = input_->is_live();
  report_.stopped = report_.width == 0;
  return !report_.stopped;
}

void Run::add_video_sink(const Frame& shape) {
  if (options_.video.empty()) return;
  media::EncoderOptions encoding = options_.encoding;
  encoding.threads = options_.compute.threads;
  encoding.gpu = options_.compute.device;
  encoding.prefers_gpu = report_.backend == Backend::cuda;
  encoding.live = report_.live;
  auto sink = std::make_unique<VideoSink>(*output(options_.video), *input_, shape, encoding);
  report_.encoder = sink->encoder_name();
  add_sink(std::move(sink));
}

void Run::execute(Stage& stage, const char* stage_name) {
  if (options_.announces) {
    log().info("{}: {}x{}, on {}", report_.input, report_.width, report_.height, report_.device);
    log().info("decoder: {}{}", input_->status().decoder,
               report_.encoder.empty() ? "" : "; encoder: " + report_.encoder);
  }
  pipeline_ = std::make_unique<Pipeline>(Pipeline::Parts{
      *input_, stop_, device(), stage, stage_name, sinks_, draws(), audience_.viewer});
  try {
    watch(*pipeline_);
    report_.totals = pipeline_->finish();
  } catch (const Error& error) {
    rethrow_keeping_recording(error);
  }
  report_.status = input_->status();
  report_.stopped = callers_stop_.requested();
}

void Run::watch(Pipeline& pipeline) const {
  try {
    while (audience_.on_progress && !pipeline.wait_for(audience_.interval))
      audience_.on_progress(pipeline.progress());
  } catch (...) {
    pipeline.abandon();
    throw;
  }
}

/// A live source cannot be read again, so what was written of it outlives a failure.
void Run::rethrow_keeping_recording(const Error& error) {
  std::string kept;
  for (OutputFile& file : files_) {
    std::error_code unreadable;
    const bool has_content = fs::file_size(file.working_path(), unreadable) > 0 && !unreadable &&
                             file.name() != options_.report;
    if (report_.live && has_content) kept += (kept.empty() ? "" : " and ") + file.keep().string();
  }
  if (kept.empty()) throw;
  fail("{}; the recording so far is in {}", error.what(), kept);
}

Report Run::commit() {
  report_.seconds = seconds_since(started_);
  if (report_.stopped && !options_.keeps_stopped) return report_;
  try {
    if (OutputFile* file = output(options_.report)) file->write(to_text(to_json(report_)));
    for (OutputFile& file : files_) file.close();
    if (options_.before_commit) options_.before_commit();
    Renames renames;
    for (OutputFolder& folder : folders_) folder.commit(renames);
    for (OutputFile& file : files_) file.commit(renames);
    renames.confirm();
  } catch (const Error& error) {
    rethrow_keeping_recording(error);
  }
  return report_;
}

}  // namespace flowtrack
