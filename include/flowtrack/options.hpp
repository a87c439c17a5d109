// What can be set. The names are those of the command line's flags and of the TOML files' keys.
#pragma once

#include <cstdint>
#include <string_view>

namespace flowtrack {

enum class Backend : std::uint8_t {
  automatic,  ///< CUDA if there is a usable GPU, else the CPU
  cpu,
  cuda,  ///< never falls back
};

/// Where the work is done. It has no bearing on the results, which are the same to the bit.
struct Compute {
  Backend backend = Backend::automatic;
  int device = 0;   ///< which GPU
  int threads = 0;  ///< of the CPU backend; 0 is one for each core
};

/// What of a colour picture is tracked.
enum class Channel : std::uint8_t {
  luma,
  red,
  green,
  blue,
  /// The one with the most contrast around the first points that are added, and until then over the
  /// first frame. If those points change it, tracks end as at a cut.
  automatic,
};

/// The defaults are the `accurate` preset.
struct TrackerOptions {
  /// Corners are detected to keep this many tracks alive. With 0, only added points are tracked.
  int max_points = 500;
  /// No point is detected nearer than this to another, in pixels. 0 fits it to `max_points`.
  int min_distance = 0;
  /// Corners weaker than this share of the frame's strongest are left out. With anchors, the
  /// strongest third of the picture does not count, so that a caption cannot silence the scene.
  double corner_quality = 0.0005;
  /// Side of the Lucas-Kanade window in pixels: odd, 5 to 31. With anchors, pixels here and below
  /// are those of the picture halved until it is about 1280x720 or less.
  int window = 21;
  /// Levels of the pyramid, the full size included. 0 fits them to the picture.
  int levels = 0;
  /// The most iterations of a fit from frame to frame, and the move in pixels that ends it sooner.
  int iterations = 15;
  double epsilon = 0.02;
  /// Sigma of the Gaussian blur before tracking, in pixels of the full size. 0 is none.
  double blur = 0.7;
  /// A point that, tracked back a frame, misses its start by more pixels is lost. With anchors,
  /// rough or fast points are allowed more in proportion. 0 is no limit.
  double backward_limit = 1;
  /// Guide each point by the motion around it, and correct it by its stored look. This holds on to
  /// what bends, ends drift on what does not, and lets lost points come back.
  bool anchors = true;
  /// For how many frames a lost point is looked for. Needs `anchors`.
  int patience = 300;
  /// How many of the caller's points, live or lost, there may be at once. One that ends, as by
  /// `remove_point` or `restart`, still counts in the frame that reports it. Memory is taken only
  /// as points are added.
  int max_added_points = 1024;
  /// The first id that the tracker gives out. Set it above the ids that you will choose.
  std::int64_t first_id = 0;
  /// For a marker that differs from its ground only in colour.
  Channel channel = Channel::luma;

  bool operator==(const TrackerOptions&) const = default;
};

/// "accurate" or "classic"; anything else is a UsageError.
TrackerOptions preset(std::string_view name);

enum class Colouring : std::uint8_t { direction, speed, id };

struct OverlayOptions {
  Colouring colour = Colouring::direction;
  /// Frames that a trail reaches back. 0 draws only the points. -1 fits it to their number: 20
  /// frames for up to 500 points, and fewer for more.
  int trail = -1;
  /// Radius of a point in pixels. 0 fits it to the picture and the number of points.
  double point_size = 0;

  bool operator==(const OverlayOptions&) const = default;
};

}  // namespace flowtrack
