// Following points through a sequence of frames.
//
//   flowtrack::Tracker tracker{{.max_points = 2000}};
//   for (const flowtrack::Frame& frame : frames)
//     for (const flowtrack::Track& track : tracker.track(frame)) use(track.id, track.position);
//
// The same pixels, options and calls give the same bits on every backend and thread count.
// A Tracker is used by one thread at a time; any number of them may run at once.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "flowtrack/error.hpp"
#include "flowtrack/frame.hpp"
#include "flowtrack/objects.hpp"
#include "flowtrack/options.hpp"

namespace flowtrack {

/// A point that is visible in a frame. A lost point has no Track.
struct Track {
  std::int64_t id = 0;
  Vec2 position;
  /// Pixels per second (or per frame, if frames have no time) since the frame before. Zero at
  /// birth.
  Vec2 velocity;
  /// 0 to 1. With anchors, how well the point's first look fits there and pins it down: 0.9 or
  /// more can be trusted. Without, one less the forward-backward miss as a share of its limit. 1 at
  /// birth.
  float quality = 0;
  bool added = false;  ///< by the caller, and not detected

  bool operator==(const Track&) const = default;
};

enum class EventKind : std::uint8_t {
  born = 1,
  recovered,     ///< a lost point is back, with its old id
  corrected,     ///< `place_point` moved it
  left,          ///< it went out of the picture
  covered,       ///< something else has come to where it should be
  faded,         ///< too little texture is left to fix its place
  inconsistent,  ///< it failed the forward-backward check
  merged,        ///< it ran into an older point
  masked,        ///< it went where the mask is black
  cut,           ///< the scene changed, or `restart` was called
  replaced,      ///< it gave way to a mover or an older point, to keep to `max_points`
  removed,       ///< by `remove_point`
  unmatched,     ///< nothing there looks like it, or its place is too uncertain
};

/// The enumerator's own name.
std::string_view name(EventKind kind);

struct Event {
  std::int64_t id = 0;
  EventKind kind = EventKind::born;

  bool operator==(const Event&) const = default;
};

/// One frame's outcome. Iterating over it gives the tracks, the oldest first.
struct TrackedFrame {
  std::int64_t index = 0;  ///< counts the tracker's frames from 0
  double time = 0;
  std::vector<Track> tracks;
  std::vector<Event> events;
  std::vector<TrackedObject> objects{};  ///< of a `run`, in order of id

  [[nodiscard]] auto begin() const { return tracks.begin(); }
  [[nodiscard]] auto end() const { return tracks.end(); }
  bool operator==(const TrackedFrame&) const = default;
};

class Tracker {
 public:
  /// How many frames may be submitted and not yet collected.
  static constexpr int kMaxInFlight = 3;

  /// Throws UsageError for an option out of range, and Error if CUDA is demanded but unusable.
  /// Memory is allocated at the first frame, whose size all later ones must have.
  explicit Tracker(const TrackerOptions& options = {}, const Compute& compute = {});
  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  /// Waits for frames in flight.
  ~Tracker();

  /// Blocks until `frame` is tracked. The result is the tracker's, and lasts until the next call.
  /// No frame may be in flight.
  const TrackedFrame& track(const Frame& frame);

  /// Queues a frame; on a GPU it returns at once, and successive frames overlap. The pixels, and
  /// the canvas on which points and trails are drawn if one is given, must stay valid and
  /// untouched until the frame is collected. Pinned host memory uploads fastest.
  ///
  ///   tracker.submit(frame);
  ///   if (tracker.in_flight() == Tracker::kMaxInFlight) tracker.collect(result);
  void submit(const Frame& frame, const Canvas* canvas = nullptr);

  /// Blocks until the oldest frame in flight is done, and fills `result`, reusing its storage. With
  /// canvases and two more frames in flight, it also waits for the next, to start its drawing.
  void collect(TrackedFrame& result);

  [[nodiscard]] int in_flight() const;

  // These take effect in the next frame that is submitted. If a point is outside that frame, or new
  // points exceed `max_added_points`, those are forgotten and `submit` throws UsageError. The other
  // requests stand, and the frame can be submitted again.

  /// Starts a track there, with the next free id; its `born` event tells which.
  void add_point(Vec2 position);
  /// The same for a position in the frame last submitted, such as a click on it. The point is
  /// followed from there, and born in the next frame.
  void add_point_from_last_frame(Vec2 position);
  /// Starts the track `id` (0 or more) there, or moves it there if it exists.
  void place_point(std::int64_t id, Vec2 position);
  void remove_point(std::int64_t id);
  /// Ends all tracks as a scene cut does, but for those that are placed in the same frame.
  void restart();
  /// Points are detected and kept only where `mask` is not zero. It is a gray host picture of the
  /// frames' size, and is copied. Set it before the first frame. A point that is added where it is
  /// zero is born, and `masked` in the frame after.
  void set_mask(const Frame& mask);
  void set_overlay(const OverlayOptions& options);

  /// `cpu` or `cuda`.
  [[nodiscard]] Backend backend() const;
  /// For people: the device, and why it was chosen.
  [[nodiscard]] const std::string& device_name() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace flowtrack
