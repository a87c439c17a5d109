// What is counted, written and plotted of points and objects.

#include "core/fail.hpp"
#include "formats/file_names.hpp"
#include "formats/table_writer.hpp"
#include "media/still.hpp"
#include "pipeline/lost_objects.hpp"
#include "pipeline/lost_points.hpp"
#include "pipeline/parts.hpp"
#include "render/plot.hpp"

namespace flowtrack {
namespace {

class TallyStage final : public Stage {
 public:
  explicit TallyStage(const Run& run)
      : has_points_{run.needs.points}, lost_points_{run.options}, lost_objects_{run.options} {}

  void collect(Job& job) override {
    for (const TrackedFrame* frame : {&job.clicked, &job.tracked}) {
      points_.rows += std::ssize(frame->tracks);
      object_rows_ += std::ssize(frame->objects);
      for (const Event& event : frame->events) {
        ++points_.events[event.kind];
        points_.tracks += event.kind == EventKind::born ? 1 : 0;
      }
    }
    lost_points_.note(job.tracked);
    lost_objects_.note(job.tracked);
    for (const std::int64_t id : job.removed_objects) lost_objects_.forget(id);
  }

  void sum_up(Report& report) const override {
    if (has_points_) report.points = points_;
    report.objects = {lost_objects_.seen(), object_rows_};
    for (const auto& lines : {lost_points_.warnings(), lost_objects_.warnings()}) {
      for (const std::string& line : lines)
        report.warnings.push_back(fmt::format("{}: {}", report.input, line));
    }
  }

 private:
  bool has_points_;
  PointTotals points_;
  std::int64_t object_rows_ = 0;
  LostPoints lost_points_;
  LostObjects lost_objects_;
};

class TableSink final : public Sink {
 public:
  explicit TableSink(std::unique_ptr<TableWriter> writer) : writer_{std::move(writer)} {}

  void write(Job& job) override {
    if (!job.clicked.tracks.empty() || !job.clicked.objects.empty()) writer_->write(job.clicked);
    writer_->write(job.tracked);
  }
  void finish() override { writer_->finish(); }

 private:
  std::unique_ptr<TableWriter> writer_;
};

class PlotWriter final : public TableWriter {
 public:
  PlotWriter(OutputFile& file, Measurer measurer, const RunOptions& options)
      : file_{file},
        measurer_{std::move(measurer)},
        names_{options},
        plot_{options.measure.scale.unit.empty() ? "units" : options.measure.scale.unit} {}

  void write(const TrackedFrame& frame) override { add(measurer_.add(frame)); }

  void finish() override {
    add(measurer_.finish());
    const Figure figure =
        plot_.figure([&](Subject kind, std::int64_t id) { return names_.label(kind, id); });
    file_.write(has_extension(file_.name(), ".png") ? media::encode_png(to_picture(figure).frame())
                                                    : to_svg(figure));
  }

 private:
  void add(const std::vector<Measure>& rows) {
    for (const Measure& row : rows) plot_.add(row);
  }

  OutputFile& file_;
  Measurer measurer_;
  Names names_;
  Plot plot_;
};

}  // namespace

void add_table_parts(const Run& run, Pipeline& pipeline) {
  if (!run.needs.tracking) return;
  pipeline.add<TallyStage>(run);
  const Outputs& outputs = run.options.outputs;
  const auto prompt = [&](const OutputFile& file) { return run.report.live || !file.is_regular(); };
  for (const std::filesystem::path& name : outputs.tracks) {
    if (OutputFile* file = run.files.file(name))
      pipeline.add<TableSink>(has_extension(name, ".npz") ? make_tracks_npz(*file)
                                                          : make_tracks_csv(*file, prompt(*file)));
  }
  if (OutputFile* file = run.files.file(outputs.events))
    pipeline.add<TableSink>(make_events_csv(*file, prompt(*file)));
  if (OutputFile* file = run.files.file(outputs.objects))
    pipeline.add<TableSink>(make_objects_csv(*file, prompt(*file)));
  for (const auto [x, y] : {run.options.measure.scale.from, run.options.measure.scale.to}) {
    const kernels::Plane picture{.width = run.report.width, .height = run.report.height};
    if (!picture.contains({x, y}, 1))
      fail("the scale's end ({}, {}) is outside the {}x{} picture", x, y, picture.width,
           picture.height);
  }
  const Measurer measurer{run.report.height, run.options.measure, run.report.sample_aspect};
  if (OutputFile* file = run.files.file(outputs.measures))
    pipeline.add<TableSink>(make_measures_csv(*file, prompt(*file), measurer));
  if (OutputFile* file = run.files.file(outputs.plot))
    pipeline.add<TableSink>(std::make_unique<PlotWriter>(*file, measurer, run.options));
}

}  // namespace flowtrack
