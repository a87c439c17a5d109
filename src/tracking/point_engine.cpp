#include "tracking/point_engine.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "device/cuda.hpp"

namespace flowtrack {
namespace {

namespace k = kernels;

std::int64_t usable_pixels(int width, int height, const Frame* mask) {
  std::int64_t pixels = std::int64_t{width} * height;
  for (int y = 0; mask != nullptr && y < height; ++y) {
    const std::uint8_t* row = mask->planes[0] + y * mask->strides[0];
    pixels -= std::count(row, row + width, 0);
  }
  return pixels;
}

}  // namespace

PointEngine::PointEngine(Device& device, const TrackerOptions& options, int width, int height,
                         const Frame* mask)
    : device_{device},
      plan_{make_plan(options, width, height, usable_pixels(width, height, mask))},
      frames_{device, width, height, plan_.pyramid_levels, options.blur},
      prepare_{device.make_stream()},
      detect_{device.make_stream()},
      track_{device.make_stream()} {
  if (mask != nullptr) mask_.upload(*mask, device, *track_);
  lasting_ = Arena{device, [&](Arena& arena) { lay_out_lasting(arena); }};
  for (Slot& slot : slots_) {
    slot.zeroed = Arena{device, [&](Arena& arena) { lay_out_zeroed(arena, slot.state); }};
    slot.prepared = device.make_marker();
    slot.nearly_followed = device.make_marker();
    slot.corners_found = device.make_marker();
  }

  std::vector<k::Point> vacant(capacity());
  for (int row = 0; row < capacity(); ++row) vacant[row].slot = row;
  track_->copy(slots_.back().state.current, vacant.data(), vacant.size());
  const k::Disc disc = k::make_disc();
  track_->copy(disc_, &disc, 1);
  track_->finish();
}

void PointEngine::lay_out_lasting(Arena& arena) {
  const std::size_t rows = capacity();
  const std::size_t anchored_rows = plan_.anchors ? rows : 0;
  const std::size_t search_side = k::SearchArea::side_for(plan_.settings.search_radius);
  const Frame& mask = mask_.frame();
  followed_ = arena.take<k::Point>(rows);
  disc_ = arena.take<k::Disc>(1);
  const k::State shared{
      .settings = plan_.settings,
      .mask = {mask_.canvas().planes[0], mask.width, mask.width, mask.height},
      .disc = disc_,
      .next_id = arena.take<std::int64_t>(1),
      .memory = arena.take<k::Memory>(anchored_rows),
      .anchors = arena.take<k::Anchors>(anchored_rows),
      .flows = arena.take<k::Flow>(anchored_rows),
      .matches = arena.take<k::Match>(anchored_rows),
      .doubtful = arena.take<int>(anchored_rows),
      .search_scores =
          arena.take<float>(plan_.searches ? k::kMaxSearches * search_side * search_side : 0),
  };
  for (int i = 0; i < kRingSize; ++i) {
    Slot& slot = slots_[i];
    slot.state = shared;
    slot.state.before = frames_.pyramid(i - 1);
    slot.state.now = frames_.pyramid(i);
    slot.state.current = arena.take<k::Point>(rows);
    slot.state.shift = slot.shift = arena.take<k::FrameShift>(1);
    const k::Plane level = plan_.anchors ? slot.state.now.level[plan_.shift_level] : k::Plane{};
    k::Relief& relief = slot.relief = {nullptr, level.width, level.height};
    relief.values =
        arena.take<std::int16_t>(relief.size() + 2 * relief.padding(), relief.padding());
  }
}

void PointEngine::lay_out_zeroed(Arena& arena, k::State& state) const {
  state.tally = arena.take<k::Tally>(1);
  if (plan_.settings.max_detected == 0) return;
  const std::size_t cells = plan_.cells.size();
  state.corners = {plan_.cells,
                   arena.take<k::Key>(cells),
                   arena.take<int>(cells),
                   arena.take<int>(cells),
                   arena.take<int>(cells),
                   arena.take<k::Key>(1)};
  for (int size = 0; size < k::kBlockSizes; ++size) {
    const k::Grid& grid = plan_.blocks[size];
    state.corners.blocks[size] = {grid, arena.take<k::Key>(grid.size()),
                                  arena.take<int>(grid.size())};
  }
}

void PointEngine::stage(const char* name, const auto& queue) const {
  const ProfilerRange range{name};
  queue();
  if (!on_stage_) return;
  for (const auto* stream : {&prepare_, &detect_, &track_}) (*stream)->finish();
  on_stage_(name);
}

PointEngine::Queued PointEngine::submit(const Frame& frame, const Wishes& wishes, bool whole_frame,
                                        bool alone) {
  Slot& before = slots_[(index_ + kRingSize - 1) % kRingSize];
  Slot& slot = slots_[index_ % kRingSize];
  const bool detects = plan_.settings.max_detected > 0;
  const bool keeps_table = plan_.anchors || detects || wishes.restart || !wishes.requests.empty();
  has_added_ = has_added_ || !wishes.requests.empty();
  k::State& state = slot.state;
  state.previous = before.state.current;
  state.followed = keeps_table ? followed_ : state.current;
  state.first_free_id = wishes.first_free_id;
  state.restart = wishes.restart;

  Stream& prepare = alone ? *track_ : *prepare_;
  // The shift needs the relief of the frame before, which may have been made on the other stream.
  if (!alone && before.shift_on_track) prepare.follow(*before.nearly_followed);
  upload_requests(slot, wishes.requests, prepare);
  const Canvas* uploaded = nullptr;
  stage("pyramid", [&] { uploaded = frames_.push(index_, frame, whole_frame, prepare); });
  if (plan_.anchors) stage("shift", [&] { estimate_shift(before, slot, prepare); });
  if (!alone) {
    prepare.record(*slot.prepared);
    track_->follow(*slot.prepared);
  }

  // Corners are sought beside the last step, which for anchors leaves most of the GPU idle. A
  // marker stops kernels from overlapping their starts, so this one does for two purposes.
  if (plan_.anchors) {
    stage("flow", [&] { track_->run(k::FlowPoints{state}); });
    stage("anchors", [&] { match(state); });
  }
  slot.shift_on_track = alone && plan_.anchors;
  if (detects || slot.shift_on_track) track_->record(*slot.nearly_followed);
  if (plan_.anchors) {
    stage("doubts", [&] { settle(state); });
  } else {
    stage("flow", [&] { track_->run(k::FollowPlain{state}); });
  }
  if (detects) detect_->follow(*slot.nearly_followed);

  // The frame before is done with its arena, and this frame is collected before its next use.
  if (std::exchange(before.is_dirty, false)) before.zeroed.clear(detects ? *detect_ : *track_);
  slot.is_dirty = keeps_table;
  if (detects) {
    stage("corners", [&] { find_corners(state); });
    detect_->record(*slot.corners_found);
  }
  if (keeps_table) stage("table", [&] { keep_table(slot); });
  ++index_;
  return {uploaded, state.current, *track_};
}

void PointEngine::upload_requests(Slot& slot, std::span<const k::Request> requests,
                                  Stream& stream) {
  if (slot.requests.size() < requests.size()) {
    const std::size_t room = std::bit_ceil(requests.size());
    slot.host_requests = device_.allocate_host<k::Request>(room);
    slot.requests = device_.allocate<k::Request>(room);
  }
  slot.state.requests = slot.requests.data();
  slot.state.request_count = static_cast<int>(requests.size());
  if (requests.empty()) return;
  std::ranges::copy(requests, slot.host_requests.data());
  stream.copy(slot.requests.data(), slot.host_requests.data(), requests.size());
}

void PointEngine::estimate_shift(const Slot& before, const Slot& slot, Stream& stream) const {
  int* const scores = slot.state.tally->shift_scores.data();
  stream.run(k::MakeRelief{slot.state.now.level[plan_.shift_level], slot.relief});
  stream.run(k::CorrelateShifts{before.relief, slot.relief, scores});
  stream.run(k::PickShift{scores, before.shift, slot.shift, plan_.shift_level});
}

void PointEngine::find_corners(const k::State& state) const {
  const k::Corners& corners = state.corners;
  detect_->find_corners({state.now.level[0], state.mask, state.settings.min_corner_score,
                         corners.grid, corners.best});
  detect_->run(k::CompareCorners{corners});
  detect_->run(k::FindStrongestCorner{corners});
}

void PointEngine::match(const k::State& state) const {
  track_->run(k::MatchPoints{state});
  track_->run(k::CollectVotes{state});
  track_->run(k::FitDominantMotion{state});
  track_->run(k::FindLocalMotion{state});
  track_->run(k::SettleClearPoints{state});
}

void PointEngine::settle(const k::State& state) const {
  track_->run(k::SettleDoubtfulPoints{state});
  if (plan_.searches && has_added_) {
    track_->run(k::ListSearches{state});
    track_->run(k::ScoreSearches{state});
    track_->run(k::SettleSearches{state});
  }
}

void PointEngine::keep_table(const Slot& slot) const {
  const k::State& state = slot.state;
  const bool detects = plan_.settings.max_detected > 0;
  if (state.request_count > 0) {
    track_->run(k::CarryRequests{state});
    track_->run(k::ServeRequests{state});
  }
  if (detects) {
    track_->follow(*slot.corners_found);
    track_->run(k::ClaimCells{state});
  }
  track_->run(k::CompactTable{state});
  if (state.request_count > 0) track_->run(k::AppendRequests{state});
  if (detects) {
    track_->run(k::RankCorners{state});
    track_->run(k::ChooseLastPriority{state});
    track_->run(k::BearCorners{state});
  }
}

}  // namespace flowtrack
