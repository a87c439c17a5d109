// Tracking points, drawing them, and their tables.

#include <set>

#include "core/fail.hpp"
#include "formats/file_names.hpp"
#include "formats/points_file.hpp"
#include "formats/table_writer.hpp"
#include "media/still.hpp"
#include "pipeline/lost_points.hpp"
#include "pipeline/parts.hpp"
#include "render/renderer.hpp"
#include "render/text.hpp"
#include "tracking/point_tracker.hpp"

namespace flowtrack {
namespace {

TrackerOptions with_room_for_added_points(const RunOptions& options, bool is_steered) {
  TrackerOptions tracker = options.tracker;
  std::set<std::int64_t> ids;
  for (const AddedPoint& point : options.added.points) ids.insert(point.id);
  tracker.max_added_points = static_cast<int>(std::min<std::ptrdiff_t>(
      std::ssize(ids) + (is_steered ? tracker.max_added_points : 0), kMaxPoints));
  if (!ids.empty())
    tracker.first_id = std::max(tracker.first_id, std::min(*ids.rbegin(), kMaxId) + 1);
  return tracker;
}

media::Mask read_mask(const std::string& file, const Frame& shape) {
  media::Mask mask = media::read_mask(file);
  if (mask.width != shape.width || mask.height != shape.height) {
    fail("the mask {} is {}x{}, but the upright picture is {}x{}", file, mask.width, mask.height,
         shape.width, shape.height);
  }
  if (std::ranges::max(mask.pixels) == 0)
    fail("the mask {} is all black or transparent, which leaves nothing to track", file);
  return mask;
}

/// A tracker with the user's points and edits fed to it, each in its own frame.
class TrackStage final : public Stage {
 public:
  explicit TrackStage(const Run& run)
      : added_{in_order(run.options.added)},
        options_{with_room_for_added_points(run.options, bool{run.hooks.steer})},
        tracker_{run.context, options_} {
    const Frame& shape = run.input.shape();
    check_inside(added_, shape.width, shape.height);
    if (!run.options.mask.empty()) tracker_.set_mask(read_mask(run.options.mask, shape).frame());
  }

  void submit(Job& job) override {
    const media::InputFrame& input = job.input;
    const std::vector<AddedPoint>& points = added_.points;
    for (; placed_ < points.size() && points[placed_].frame <= input.index; ++placed_)
      tracker_.place_point(points[placed_].id, points[placed_].position);
    for (const Edit& edit : job.steering.edits) edits_.emplace(edit.frame, edit);
    for (; !edits_.empty() && edits_.begin()->first <= input.index; edits_.erase(edits_.begin()))
      apply(edits_.begin()->second, input.index);
    // Anchors check every point against its own look; nothing else can vouch for it after a gap.
    if (input.after_gap && !options_.anchors) tracker_.restart();
    tracker_.submit(options_.channel == Channel::luma ? input.tracked() : input.picture.frame());
  }

  void collect(Job& job) override {
    TrackedFrame& result = job.tracked;
    tracker_.collect(result);
    result.index = job.input.index;
    lost_.note(result);
    totals_.rows += std::ssize(result.tracks);
    for (const Event& event : result.events) {
      ++totals_.events[event.kind];
      totals_.tracks += event.kind == EventKind::born ? 1 : 0;
    }
  }

  [[nodiscard]] bool may_drop(std::int64_t index) const override {
    return !std::ranges::binary_search(added_.points, index, {}, &AddedPoint::frame);
  }

  void sum_up(Report& report) const override {
    report.points = totals_;
    for (const std::string& line : lost_.warnings())
      report.warnings.push_back(fmt::format("{}: {}", report.input, line));
    if (placed_ == added_.points.size() || report.stopped) return;
    const AddedPoint& first = added_.points[placed_];
    report.warnings.push_back(
        fmt::format("{}: the input ended before frame {}; {} of the points went unused",
                    where_given(added_, first), first.frame, added_.points.size() - placed_));
  }

 private:
  void apply(const Edit& edit, std::int64_t index) {
    if (edit.kind == Edit::Kind::add) tracker_.add_point(edit.position, edit.frame < index);
    if (edit.kind == Edit::Kind::remove) tracker_.remove_point(edit.id);
    if (edit.kind == Edit::Kind::restart) tracker_.restart();
  }

  AddedPoints added_;
  std::size_t placed_ = 0;
  std::multimap<std::int64_t, Edit> edits_;  ///< by frame
  TrackerOptions options_;
  PointTotals totals_;
  LostPoints lost_{options_.first_id};
  PointTracker tracker_;
};

class OverlayStage final : public Stage {
 public:
  OverlayStage(Device& device, const RunOptions& options)
      : device_{device},
        options_{options.overlay},
        caption_{options.caption},
        renderer_{device, options.tracker.max_points} {}

  void collect(Job& job) override {
    if (job.steering.overlay) validate({.overlay = options_ = *job.steering.overlay});
    const Frame& picture = job.input.picture.frame();
    const Frame& overlay = job.overlay.reshape(picture, device_.host_memory);
    const TrackedFrame& tracked = job.tracked;
    renderer_.draw(overlay, picture, tracked, options_);
    renderer_.finish();
    if (!caption_) return;
    const std::string line = fmt::format("frame {}   {:.3f} s   {} points", tracked.index,
                                         tracked.time, tracked.tracks.size());
    draw_text(overlay, {&line, 1}, Corner::bottom_left);
  }

 private:
  Device& device_;
  OverlayOptions options_;
  bool caption_;
  Renderer renderer_;
};

class TableSink final : public Sink {
 public:
  explicit TableSink(std::unique_ptr<TableWriter> writer) : writer_{std::move(writer)} {}

  void write(Job& job) override { writer_->write(job.tracked); }
  void finish() override { writer_->finish(); }

 private:
  std::unique_ptr<TableWriter> writer_;
};

}  // namespace

void add_track_parts(const Run& run, Pipeline& pipeline) {
  const Outputs& outputs = run.options.outputs;
  if (run.needs.points) pipeline.add<TrackStage>(run);
  if (run.needs.overlay) pipeline.add<OverlayStage>(pipeline.device, run.options);
  const auto prompt = [&](const OutputFile& file) { return run.report.live || !file.is_regular(); };
  for (const std::filesystem::path& name : outputs.tracks) {
    if (OutputFile* file = run.files.file(name)) {
      pipeline.add<TableSink>(has_extension(name, ".npz") ? make_tracks_npz(*file)
                                                          : make_tracks_csv(*file, prompt(*file)));
    }
  }
  if (OutputFile* file = run.files.file(outputs.events))
    pipeline.add<TableSink>(make_events_csv(*file, prompt(*file)));
  if (OutputFile* file = run.files.file(outputs.video))
    pipeline.sinks.push_back(make_video_sink(run, *file, run.input.shape(), &Job::overlay));
}

}  // namespace flowtrack
