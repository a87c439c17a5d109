// Following the user's marks backward. That is a run of its own, on the input played in reverse
// from the last mark. What it finds waits in a file, and the main run joins it with its own.

#include <set>

#include <utility>
#include "core/row_stack.hpp"
#include "formats/marks.hpp"
#include "formats/points_file.hpp"
#include "media/frame_cache.hpp"
#include "objects/joiner.hpp"
#include "pipeline/parts.hpp"
#include "tracking/device_context.hpp"

namespace flowtrack {
namespace {

constexpr std::size_t kCacheBytes = std::size_t{1} << 30;

/// The leads of all that have been marked so far, in order of id.
template <class Row>
class LeadKeeper {
 public:
  explicit LeadKeeper(const auto& marks) {
    for (const auto& mark : marks) marks_.insert({mark.frame, mark.id});
  }

  std::vector<Lead<Row>> next(std::int64_t index, const std::vector<Row>& visible,
                              const std::vector<Event>& events) {
    for (auto& [id, lead] : leads_) ++lead.frames_lost;
    for (const Row& row : visible) leads_[row.id] = {row, leads_[row.id].doubt};
    for (const Event& event : events) {
      if (event.kind > EventKind::corrected && leads_.contains(event.id))
        leads_[event.id].loss = event.kind;
    }
    std::vector<Lead<Row>> all;
    for (auto& [id, lead] : leads_) {
      lead.is_marked = lead.frames_lost == 0 && marks_.contains({index, id});
      lead.doubt =
          lead.is_marked ? 0 : lead.doubt + doubt_of(lead.frames_lost == 0 ? lead.row.quality : 0);
      all.push_back(lead);
    }
    return all;
  }

 private:
  std::set<std::pair<std::int64_t, std::int64_t>> marks_;  ///< frame and id
  std::map<std::int64_t, Lead<Row>> leads_;
};

class LeadSink final : public Sink {
 public:
  LeadSink(const RunOptions& options, RowStack& stack)
      : points_{options.added.points}, objects_{options.objects}, stack_{stack} {}

  void write(Job& job) override {
    const TrackedFrame& frame = job.tracked;
    stack_.push(job.lost_objects);
    stack_.push(objects_.next(frame.index, frame.objects, {}));
    stack_.push(points_.next(frame.index, frame.tracks, frame.events));
  }

 private:
  LeadKeeper<Track> points_;
  LeadKeeper<TrackedObject> objects_;
  RowStack& stack_;
};

/// Of the marks that the input has frames for; negative if there is none.
std::int64_t last_marked_frame(const Run& run, media::FrameCache& frames,
                               std::vector<std::string>& warnings) {
  std::map<std::int64_t, std::string> marks;
  const AddedPoints added = in_order(run.options.added);
  for (const AddedPoint& point : added.points)
    marks.try_emplace(point.frame, where_given(added, point));
  for (const AddedObject& object : run.options.objects)
    marks.try_emplace(object.frame, where_given(object));
  // In stretches, so that a long way shows progress.
  constexpr std::int64_t kStretch = 256;
  const std::int64_t wanted = marks.rbegin()->first + 1;
  std::int64_t known = 0;
  for (bool has_more = true; has_more && known < wanted;) {
    const std::int64_t goal = std::min(known + kStretch, wanted);
    has_more = (known = frames.scout(goal, wanted - 1)) == goal;
    if (run.hooks.on_progress && known < wanted) run.hooks.on_progress({.frames = known});
  }
  const auto beyond = marks.lower_bound(known);
  if (beyond != marks.end()) {
    Report report{.stopped = run.hooks.stop != nullptr && run.hooks.stop->requested()};
    refuse_past_the_end(beyond->second, beyond->first, frames.input(), report);
    // The forward run warns of it too.
    if (run.options.direction == Direction::backward) warnings = report.warnings;
  }
  return beyond == marks.begin() ? -1 : std::prev(beyond)->first;
}

/// With frames that count back from `last`, and no work but on the marks.
RunOptions mirrored(const RunOptions& options, std::int64_t last) {
  RunOptions mirror{.tracker = options.tracker,
                    .added = options.added,
                    .objects = options.objects,
                    .mask = options.mask};
  mirror.tracker.max_points = 0;
  const auto turn = [&](auto& marks) {
    std::erase_if(marks, [&](const auto& mark) { return mark.frame > last; });
    for (auto& mark : marks) mark.frame = last - mark.frame;
  };
  turn(mirror.added.points);
  turn(mirror.objects);
  return mirror;
}

class JoinStage final : public Stage {
 public:
  explicit JoinStage(const Run& run)
      : points_{static_cast<float>(std::max(run.input.shape().width, run.input.shape().height)) /
                100} {
    const Stopwatch busy{seconds_};
    for (const AddedObject& object : run.options.objects)
      check_inside(object, run.input.shape().width, run.input.shape().height);
    check_inside(in_order(run.options.added), run.input.shape().width, run.input.shape().height);
    follow_backward(run);
  }

  void collect(Job& job) override {
    TrackedFrame& frame = job.tracked;
    const double interval = frame.time - std::exchange(time_, frame.time);
    if (leads_.empty()) return;
    points_.join(frame.tracks, leads_.pop<Lead<Track>>(), interval, frame.events);
    std::vector<Event> no_events;
    objects_.join(frame.objects, leads_.pop<Lead<TrackedObject>>(), interval, no_events);
    std::ranges::sort(frame.objects, {}, &TrackedObject::id);
    // Either course's guess at a lost one may be the right one.
    std::ranges::copy(leads_.pop<LostObject>(), std::back_inserter(job.lost_objects));
    std::erase_if(job.lost_objects, [&](const LostObject& lost) {
      return std::ranges::binary_search(frame.objects, lost.id, {}, &TrackedObject::id);
    });
  }

  void sum_up(Report& report) const override {
    report.stages.push_back({"backward", seconds_});
    report.warnings.insert(report.warnings.end(), warnings_.begin(), warnings_.end());
  }

 private:
  void follow_backward(const Run& run) {
    media::InputOptions reading{run.options.read, {}, run.options.compute.threads};
    reading.wants_colour = needs_of(mirrored(run.options, INT64_MAX)).colour;
    reading.mask = run.options.mask;
    Stop stop{run.hooks.stop};
    media::FrameCache frames{run.location, reading, kCacheBytes, &stop};
    const std::int64_t last = last_marked_frame(run, frames, warnings_);
    if (last < 0) return;

    const RunOptions options = mirrored(run.options, last);
    const RunHooks hooks{.stop = run.hooks.stop,
                         .on_progress = run.hooks.on_progress,
                         .progress_interval = run.hooks.progress_interval};
    const auto read = [&, index = std::int64_t{0}](media::InputFrame& frame) mutable {
      if (stop.requested() || !frames.read(last - index, frame)) return false;
      frame.index = index++;
      for (Picture* picture : {&frame.picture, &frame.luma})
        picture->set_time(-picture->frame().time.value_or(0));
      return true;
    };
    DeviceContext context{run.context.device};
    Report report;
    const Run backward{options,      hooks,     needs_of(options), context,
                       run.location, run.input, run.files,         report};
    Pipeline pipeline{
        .source = read, .stop = stop, .device = context.device, .in_colour = reading.wants_colour};
    add_point_parts(backward, pipeline);
    add_object_parts(backward, pipeline);
    pipeline.add<LeadSink>(options, leads_);
    flow_through(std::move(pipeline), hooks, report);
  }

  RowStack leads_{"the backward tracks"};
  Joiner<Track> points_;
  Joiner<TrackedObject> objects_{0};
  double time_ = -1;
  double seconds_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace

void add_backward_parts(const Run& run, Pipeline& pipeline) {
  if (run.options.direction == Direction::forward) return;
  pipeline.add<JoinStage>(run);
  // Its first frames come last, so until it ends there is nothing to keep.
  run.report.stopped = run.hooks.stop != nullptr && run.hooks.stop->requested();
}

}  // namespace flowtrack
