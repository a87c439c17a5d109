#include "tracking/point_engine.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "device/cuda.hpp"
#include "kernels/points/steps.hpp"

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

/// The mask's pixels that a pyramid level has.
Picture upload_mask(const Frame& mask, int level, Device& device, Stream& stream) {
  const int width = k::divide_up(mask.width, 1 << level);
  const int height = k::divide_up(mask.height, 1 << level);
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < height; ++y) {
    const std::uint8_t* row = mask.planes[0] + (y << level) * mask.strides[0];
    for (int x = 0; x < width; ++x) pixels.push_back(row[x << level]);
  }
  Picture uploaded;
  uploaded.assign({PixelFormat::gray, width, height, {pixels.data()}, {width}}, device.memory,
                  stream);
  stream.finish();
  return uploaded;
}

}  // namespace

PointEngine::PointEngine(DeviceContext& context, const TrackerOptions& options, int width,
                         int height, const Frame* mask)
    : device_{context.device},
      plan_{make_plan(options, width, height, usable_pixels(width, height, mask))},
      frames_{context.pyramids(width, height, plan_.pyramid_levels, options.blur, options.channel)},
      prepare_{device_.make_stream()},
      detect_{device_.make_stream()},
      track_{device_.make_stream()} {
  if (mask != nullptr) {
    mask_ = upload_mask(*mask, 0, device_, *track_);
    corner_mask_ =
        plan_.corner_level == 0 ? mask_ : upload_mask(*mask, plan_.corner_level, device_, *track_);
  }
  if (options.channel != Channel::luma) mixer_.emplace(device_, options.channel, *track_);
  guides_.emplace(device_, plan_, frames_, *track_);
  lasting_ = Arena{device_.memory, [&](Arena& arena) { lay_out_lasting(arena); }};
  for (Slot& slot : slots_) {
    slot.zeroed = Arena{device_.memory, [&](Arena& arena) { lay_out_zeroed(arena, slot.state); }};
    slot.prepared = device_.make_fence();
    slot.nearly_followed = device_.make_fence();
    slot.corners_found = device_.make_fence();
  }

  const k::Discs discs = k::make_discs(options.window);
  track_->copy(discs_, &discs, 1);
  reserve(0);
}

void PointEngine::reserve(int added_points) {
  const int rows = std::max(k::kRowsPerDetected * plan_.settings.max_detected + added_points, 1);
  if (rows <= table_.rows()) return;
  track_->finish();
  table_ = PointTable{table_, index_ - 1, rows, plan_.settings.anchors, device_, *track_};
}

void PointEngine::lay_out_lasting(Arena& arena) {
  discs_ = arena.take<k::Discs>(1);
  const k::State shared{
      .settings = plan_.settings,
      .mask = as_plane(mask_.frame()),
      .discs = discs_,
      .backlog = arena.take<k::Backlog>(1),
      .wide_peaks =
          arena.take<k::Peak>(plan_.settings.anchors ? k::kMaxWideSearches * k::kWideTiles : 0),
  };
  for (int i = 0; i < kRingSize; ++i) {
    Slot& slot = slots_[i];
    slot.state = shared;
    slot.state.before = frames_.pyramid(i - 1);
    slot.state.now = frames_.pyramid(i);
    slot.state.guide = guides_->guide(i);
    slot.state.scene_before = guides_->scene(i - 1);
    slot.state.scene = guides_->scene(i);
  }
}

void PointEngine::lay_out_zeroed(Arena& arena, k::State& state) const {
  state.tally = arena.take<k::Tally>(1);
  if (plan_.settings.max_detected == 0) return;
  const std::size_t cells = plan_.cells.size();
  state.corners = {.level = plan_.corner_level,
                   .grid = plan_.cells,
                   .best = arena.take<k::Key>(cells),
                   .crowded = arena.take<int>(cells),
                   .moving = arena.take<int>(cells),
                   .eldest = arena.take<int>(cells),
                   .priority = arena.take<int>(cells),
                   .part_best = arena.take<k::Key>(k::kParts),
                   .strongest = arena.take<k::Key>(1)};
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

PointEngine::Queued PointEngine::submit(const Frame& frame, const Requests& requests, bool alone) {
  Slot& before = slots_[(index_ + kRingSize - 1) % kRingSize];
  Slot& slot = slots_[index_ % kRingSize];
  const bool detects = plan_.settings.max_detected > 0;
  const bool keeps_table =
      plan_.settings.anchors || detects || mixer_ || requests.restart || !requests.points.empty();
  const bool places = std::ranges::any_of(requests.points, [](const k::Request& request) {
    return request.kind != k::Request::Kind::remove;
  });
  has_added_ = has_added_ || places;
  k::State& state = slot.state;
  table_.bind(state, index_);
  if (!keeps_table) state.followed = state.current;
  state.first_free_id = requests.first_free_id;
  state.restart = requests.restart;

  Stream& prepare = alone ? *track_ : *prepare_;
  // The guide and the mixer go on from the frame before, which may be on the other stream.
  if (!alone && before.prepared_on_track) prepare.follow(*before.nearly_followed);
  upload_requests(slot, requests.points, prepare);
  const Frame& resident = frames_.upload(index_, frame, mixer_.has_value(), prepare);
  stage("pyramid", [&] {
    frames_.build(index_, mixer_ ? mixer_->mix(resident, index_, state, places, prepare) : resident,
                  prepare);
  });
  if (plan_.settings.anchors)
    stage("guide", [&] { guides_->submit(index_, &state.tally->census, prepare); });
  if (!alone) {
    prepare.record(*slot.prepared);
    track_->follow(*slot.prepared);
  }

  // Corners are sought beside the last step, which for anchors leaves most of the GPU idle. A
  // fence stops kernels from overlapping their starts, so this one does for two purposes.
  if (plan_.settings.anchors) {
    stage("flow", [&] { track_->run(k::StepPoints{state}); });
    stage("motion", [&] { track_->run(k::FitDominantMotion{state}); });
  }
  slot.prepared_on_track = alone && (plan_.settings.anchors || mixer_);
  if (detects || slot.prepared_on_track) track_->record(*slot.nearly_followed);
  if (plan_.settings.anchors) {
    // Three steps and not one, so that each fits a GPU's instruction cache.
    stage("anchors", [&] { track_->run(k::FitAnchors{state}); });
    stage("verdicts", [&] {
      track_->run(k::JudgeMatches{state});
      track_->run(k::SettlePoints{state});
    });
    if (has_added_) stage("search", [&] { search(state); });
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
  return {state.current, *track_};
}

void PointEngine::upload_requests(Slot& slot, std::span<const k::Request> requests,
                                  Stream& stream) {
  if (slot.requests.size() < requests.size()) {
    const std::size_t room = std::bit_ceil(requests.size());
    slot.host_requests = device_.host_memory.allocate<k::Request>(room);
    slot.requests = device_.memory.allocate<k::Request>(room);
  }
  slot.state.requests = slot.requests.data();
  slot.state.request_count = static_cast<int>(requests.size());
  if (requests.empty()) return;
  std::ranges::copy(requests, slot.host_requests.data());
  stream.copy(slot.requests.data(), slot.host_requests.data(), requests.size());
}

void PointEngine::find_corners(const k::State& state) const {
  const k::Corners& corners = state.corners;
  const k::Grid cells{corners.grid.side >> corners.level, corners.grid.columns, corners.grid.rows};
  detect_->find_corners({state.now.level[corners.level], as_plane(corner_mask_.frame()),
                         state.settings.min_corner_score, cells, corners.best});
  detect_->run(k::CompareCorners{state});
  detect_->run(k::FindStrongestCorner{state});
}

void PointEngine::search(const k::State& state) const {
  track_->run(k::SearchWidely{state});
  track_->run(k::TryFinds{state});
  track_->run(k::SettleSearches{state});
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
