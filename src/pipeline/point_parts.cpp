// Tracking points.

#include <set>

#include "core/fail.hpp"
#include "formats/points_file.hpp"
#include "media/still.hpp"
#include "pipeline/parts.hpp"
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
class PointStage final : public Stage {
 public:
  explicit PointStage(const Run& run)
      : input_{run.input},
        added_{in_order(run.options.added)},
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
    for (const Edit& edit : job.steering.edits) apply(edit, input.index);
    // Anchors check every point against its own look; nothing else can vouch for it after a gap.
    if (input.after_gap && !options_.anchors) tracker_.restart();
    tracker_.submit(options_.channel == Channel::luma ? input.tracked() : input.picture.frame());
  }

  void collect(Job& job) override {
    TrackedFrame& result = job.tracked;
    tracker_.collect(result);
    result.index = job.input.index;
    give_clicks_their_rows(job);
    last_index_ = result.index;
    last_time_ = result.time;
  }

  [[nodiscard]] bool may_drop(std::int64_t index) const override {
    return !std::ranges::binary_search(added_.points, index, {}, &AddedPoint::frame);
  }

  void sum_up(Report& report) const override {
    if (placed_ == added_.points.size() || report.stopped) return;
    const auto unused = std::span{added_.points}.subspan(placed_);
    // A file of points may be meant for a longer stretch of the video.
    for (const AddedPoint& point : unused) {
      if (!point.given.empty())
        return refuse_past_the_end(point.given, point.frame, input_, report);
    }
    const AddedPoint& first = unused.front();
    report.warnings.push_back(
        fmt::format("{}: the input ended before frame {}; {} of the points went unused",
                    where_given(added_, first), first.frame, unused.size()));
  }

 private:
  void apply(const Edit& edit, std::int64_t index) {
    if (edit.kind == Edit::Kind::add) tracker_.add_point(edit.position, edit.frame < index);
    if (edit.kind == Edit::Kind::remove) tracker_.remove_point(edit.id);
    if (edit.kind == Edit::Kind::restart) tracker_.restart();
  }

  /// The tracker bears them a frame late, with the highest of the added ids, in their order.
  void give_clicks_their_rows(Job& job) const {
    TrackedFrame& result = job.tracked;
    job.clicked = {last_index_, last_time_};
    auto track = result.tracks.rbegin();
    for (std::size_t i = job.steering.edits.size(); i-- > 0;) {
      const Edit& edit = job.steering.edits[i];
      if (edit.kind != Edit::Kind::add) continue;
      track = std::find_if(track, result.tracks.rend(), [&](const Track& each) {
        return each.added && std::ranges::count(result.events, Event{each.id, EventKind::born}) > 0;
      });
      if (track == result.tracks.rend()) return;
      Track& born = *track++;
      if (edit.frame != last_index_) continue;
      const auto rate = static_cast<float>(1 / (result.time - last_time_));
      born.velocity = {rate * (born.position.x - edit.position.x),
                       rate * (born.position.y - edit.position.y)};
      job.clicked.tracks.insert(job.clicked.tracks.begin(), {born.id, edit.position, {}, 1, true});
      job.clicked.events.insert(job.clicked.events.begin(), {born.id, EventKind::born});
      std::erase(result.events, job.clicked.events.front());
    }
  }

  const media::Input& input_;
  AddedPoints added_;
  std::size_t placed_ = 0;
  std::int64_t last_index_ = INT64_MIN;
  double last_time_ = 0;
  TrackerOptions options_;
  PointTracker tracker_;
};

}  // namespace

void add_point_parts(const Run& run, Pipeline& pipeline) {
  if (run.needs.points) pipeline.add<PointStage>(run);
}

}  // namespace flowtrack
