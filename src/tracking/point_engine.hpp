#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tracking/channel_mixer.hpp"
#include "tracking/device_context.hpp"
#include "tracking/guide_engine.hpp"
#include "tracking/point_table.hpp"
#include "tracking/request_queue.hpp"

namespace flowtrack {

/// Owns the tracker's device memory and queues the steps of each frame. It waits only to grow, and
/// takes its arguments on trust.
class PointEngine {
 public:
  /// `mask` is a gray host frame, or null.
  PointEngine(DeviceContext& context, const TrackerOptions& options, int width, int height,
              const Frame* mask);

  struct Queued {
    const kernels::Point* table;
    Stream& stream;  ///< whose work so far completes the table
  };

  /// Makes room for so many added points. Tables that were queued before may then be gone.
  void reserve(int added_points);

  /// At most kRingSize - 1 frames may be unfinished, this one included. If it is `alone`, there is
  /// nothing to overlap with, and it saves the cost of going from one stream to another.
  Queued submit(const Frame& frame, const Requests& requests, bool alone);

  /// For profiling: from now on `submit` waits for each stage, and then calls `on_stage` with its
  /// name.
  void step_through(std::function<void(const char*)> on_stage) { on_stage_ = std::move(on_stage); }

  [[nodiscard]] int capacity() const { return table_.rows(); }

 private:
  /// What each frame in flight has to itself.
  struct Slot {
    kernels::State state;
    bool prepared_on_track = false;
    bool is_dirty = false;  ///< its arena is still to be zeroed
    Arena zeroed;           ///< anew for each frame
    Buffer<kernels::Request> host_requests;
    Buffer<kernels::Request> requests;
    std::unique_ptr<Fence> prepared;
    std::unique_ptr<Fence> nearly_followed;
    std::unique_ptr<Fence> corners_found;
  };

  void stage(const char* name, const auto& queue) const;
  void lay_out_lasting(Arena& arena);
  void lay_out_zeroed(Arena& arena, kernels::State& state) const;
  void upload_requests(Slot& slot, std::span<const kernels::Request> requests, Stream& stream);
  void find_corners(const kernels::State& state) const;
  void search(const kernels::State& state) const;
  void keep_table(const Slot& slot) const;

  Device& device_;
  Plan plan_;
  std::int64_t index_ = 0;
  bool has_added_ = false;
  std::function<void(const char*)> on_stage_;
  Picture mask_;
  Picture corner_mask_;
  FrameRing& frames_;
  std::array<Slot, kRingSize> slots_;
  PointTable table_;
  kernels::Discs* discs_ = nullptr;
  Arena lasting_;
  std::optional<ChannelMixer> mixer_;
  std::optional<GuideEngine> guides_;
  // Last, so that their work ends before any memory is freed.
  std::unique_ptr<Stream> prepare_;
  std::unique_ptr<Stream> detect_;
  std::unique_ptr<Stream> track_;
};

}  // namespace flowtrack
