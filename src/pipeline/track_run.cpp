#include "pipeline/track_run.hpp"

#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "formats/file_names.hpp"
#include "formats/table_writer.hpp"
#include "media/still.hpp"
#include "pipeline/track_stage.hpp"

namespace flowtrack {
namespace {

class TableSink final : public Sink {
 public:
  TableSink(Run& run, const TrackOptions& track) : on_frame_{track.on_frame} {
    const auto prompt = [&](const OutputFile& file) {
      return run.input().is_live() || !file.is_regular();
    };
    for (const std::filesystem::path& name : track.tracks) {
      OutputFile* file = run.output(name);
      if (file == nullptr) continue;
      const bool npz = lower_case(name.extension().string()) == ".npz";
      writers_.push_back(npz ? make_tracks_npz(*file) : make_tracks_csv(*file, prompt(*file)));
    }
    if (OutputFile* file = run.output(track.events))
      writers_.push_back(make_events_csv(*file, prompt(*file)));
  }

  [[nodiscard]] const char* name() const override { return "write"; }

  void write(Job& job) override {
    for (const auto& writer : writers_) writer->write(job.tracked);
    if (on_frame_) on_frame_(job.tracked);
  }

  void finish() override {
    for (const auto& writer : writers_) writer->finish();
  }

 private:
  std::function<void(const TrackedFrame&)> on_frame_;
  std::vector<std::unique_ptr<TableWriter>> writers_;
};

void apply_mask(const std::filesystem::path& file, const Frame& shape, PointTracker& tracker) {
  const media::Mask mask = media::read_mask(file.string());
  if (mask.width != shape.width || mask.height != shape.height) {
    fail("the mask {} is {}x{}, but the upright picture is {}x{}", file.string(), mask.width,
         mask.height, shape.width, shape.height);
  }
  if (std::ranges::max(mask.pixels) == 0)
    fail("the mask {} is all black or transparent, which leaves nothing to track", file.string());
  tracker.set_mask(mask.frame());
}

}  // namespace

Report run_track(const RunOptions& options, const TrackOptions& track, const Stop& stop,
                 const Audience& audience) {
  std::vector<std::filesystem::path> tables = track.tracks;
  tables.push_back(track.events);
  std::erase(tables, "");
  Run run{options, stop, audience, tables, {track.points.source, track.mask, track.config}};
  for (const std::filesystem::path& name : track.tracks)
    check_format_of_name(name, "tracks", {".csv", ".npz"});
  check_format_of_name(track.events, "events", {".csv"});
  TrackStage stage{track.settings, run.device(), track.points.points, run.draws(), audience.viewer};
  if (!run.open_input(track.mask, stage.needs_colour())) return run.report();
  const Frame shape = run.input().shape();
  track.points.check_inside(shape.width, shape.height);
  if (!track.mask.empty()) apply_mask(track.mask, shape, stage.tracker());
  if (!tables.empty() || track.on_frame) run.add_sink(std::make_unique<TableSink>(run, track));
  run.add_video_sink(shape);

  run.execute(stage, "track");
  run.report().settings = track.settings;
  run.report().points = stage.totals();
  Report report = run.commit();
  for (const std::string& line : stage.lost().warnings())
    log().warn("{}: {}", options.input.name, line);
  if (const auto waiting = stage.waiting(); !waiting.empty() && !report.stopped) {
    log().warn("{}: the input ended before frame {}; {} of the points went unused",
               track.points.origin(waiting[0]), waiting[0].frame, waiting.size());
  }
  return report;
}

}  // namespace flowtrack
