// Following boxes and quads.

#include "formats/marks.hpp"
#include "objects/object_tracker.hpp"
#include "pipeline/parts.hpp"

namespace flowtrack {
namespace {

/// A tracker with the user's objects and edits fed to it, each in its own frame.
class ObjectStage final : public Stage {
 public:
  explicit ObjectStage(const Run& run)
      : input_{run.input},
        is_steered_{run.hooks.steer},
        added_{in_order(run.options.objects)},
        tracker_{run.context, input_.shape().width, input_.shape().height} {
    for (const AddedObject& object : added_) {
      check_inside(object, input_.shape().width, input_.shape().height);
      next_id_ = std::max(next_id_, object.id + 1);
    }
  }

  void submit(Job& job) override { tracker_.submit(job.input.tracked()); }

  void collect(Job& job) override {
    const media::InputFrame& input = job.input;
    std::vector<AddedObject> due;
    for (; placed_ < added_.size() && added_[placed_].frame <= input.index; ++placed_)
      due.push_back(added_[placed_]);
    for (const Edit& edit : job.steering.edits) apply(edit, job, due);
    for (const AddedObject& object : due) tracker_.remove(object.id);

    std::vector<TrackedObject>& rows = job.tracked.objects;
    tracker_.track(input.picture.frame(), rows, job.lost_objects);
    for (const AddedObject& object : due)
      rows.push_back(tracker_.place(object, input.picture.frame()));
    std::ranges::sort(rows, {}, &TrackedObject::id);
    if (is_steered_) last_picture_ = input.picture;
    last_index_ = input.index;
  }

  [[nodiscard]] bool may_drop(std::int64_t index) const override {
    return !std::ranges::binary_search(added_, index, {}, &AddedObject::frame);
  }

  void sum_up(Report& report) const override {
    if (placed_ < added_.size())
      refuse_past_the_end(where_given(added_[placed_]), added_[placed_].frame, input_, report);
  }

 private:
  void apply(const Edit& edit, Job& job, std::vector<AddedObject>& due) {
    for (const std::int64_t id : tracker_.ids()) {
      if (edit.kind == Edit::Kind::restart ||
          (edit.kind == Edit::Kind::remove_object && edit.id == id))
        tracker_.remove(job.removed_objects.emplace_back(id));
    }
    if (edit.kind != Edit::Kind::add_box) return;
    const AddedObject object =
        in_order({{edit.frame, next_id_++, Shape::box, edit.corners}}).front();
    check_inside(object, input_.shape().width, input_.shape().height);
    if (edit.frame == job.input.index || last_picture_.empty()) return due.push_back(object);
    const TrackedObject row = tracker_.place(object, last_picture_.frame());
    if (edit.frame == last_index_) job.clicked.objects.push_back(row);
  }

  const media::Input& input_;
  bool is_steered_;
  std::vector<AddedObject> added_;
  std::size_t placed_ = 0;
  std::int64_t next_id_ = 0;
  Picture last_picture_;
  std::int64_t last_index_ = 0;
  ObjectTracker tracker_;
};

}  // namespace

void add_object_parts(const Run& run, Pipeline& pipeline) {
  if (run.needs.objects) pipeline.add<ObjectStage>(run);
}

}  // namespace flowtrack
