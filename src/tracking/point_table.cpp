#include "tracking/point_table.hpp"

#include <vector>

namespace flowtrack {

PointTable::PointTable(const PointTable& smaller, std::int64_t index, int rows, bool anchors,
                       Device& device, Stream& stream)
    : rows_{rows} {
  const auto lay_out = [&](Arena& arena) {
    for (kernels::Point*& table : tables_) table = arena.take<kernels::Point>(rows);
    followed_ = arena.take<kernels::Point>(rows);
    if (!anchors) return;
    tracks_ = arena.take<kernels::TrackState>(rows);
    patches_ = arena.take<kernels::TrackPatches>(rows);
    steps_ = arena.take<kernels::Step>(rows);
    matches_ = arena.take<kernels::Match>(rows);
    searches_ = arena.take<kernels::Search>(rows);
  };
  memory_ = Arena{device.memory, lay_out};

  std::vector<kernels::Point> vacant(rows);
  for (int row = 0; row < rows; ++row) vacant[row].slot = row;
  stream.copy(after(index), vacant.data(), rows);
  if (smaller.rows_ > 0) stream.copy(after(index), smaller.after(index), smaller.rows_);
  if (smaller.tracks_ != nullptr) {
    stream.copy(tracks_, smaller.tracks_, smaller.rows_);
    stream.copy(patches_, smaller.patches_, smaller.rows_);
  }
  stream.finish();
}

void PointTable::bind(kernels::State& state, std::int64_t index) const {
  state.settings.capacity = rows_;
  state.previous = after(index - 1);
  state.followed = followed_;
  state.current = after(index);
  state.tracks = tracks_;
  state.patches = patches_;
  state.steps = steps_;
  state.matches = matches_;
  state.searches = searches_;
}

}  // namespace flowtrack
