// All that decides what a run does. The names are those of the command line's flags.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "flowtrack/frame.hpp"
#include "flowtrack/measures.hpp"
#include "flowtrack/media_options.hpp"
#include "flowtrack/options.hpp"

namespace flowtrack {

/// Starts the track `id` in that frame, or moves it there if it exists. Each point needs its own.
struct AddedPoint {
  std::int64_t frame = 0;
  std::int64_t id = 0;
  Vec2 position;
  int line = 0;         ///< of the file, for messages
  std::string name{};   ///< for the overlay, the plot and messages
  std::string given{};  ///< as the user wrote it, if not in the file, for messages

  bool operator==(const AddedPoint&) const = default;
};

struct AddedPoints {
  std::vector<AddedPoint> points{};
  std::string source{};  ///< the file that they came from, if any
};

/// Reads a points file. Throws an Error that names the line and the cause.
AddedPoints read_points(const std::filesystem::path& file);

/// Which way in time added points and objects are followed from their frames. Results always come
/// in order of frame. All but `forward` need an input that can be read twice.
enum class Direction : std::uint8_t {
  forward,
  backward,
  both,  ///< between two marks of one id, the two are joined
};

enum class FlowView : std::uint8_t {
  colour,  ///< direction as hue and speed as saturation
  arrows,  ///< over the picture
  both,    ///< side by side
};

struct FlowViewOptions {
  FlowView view = FlowView::colour;
  double full_scale = 0;  ///< pixels a frame that get full colour; 0 follows the motion
};

/// An empty name is no output. None appears under its name unless all are written.
struct Outputs {
  std::filesystem::path video{};                ///< with the tracks drawn on it
  std::vector<std::filesystem::path> tracks{};  ///< .npz, or else CSV; "-" is standard output
  std::filesystem::path events{};
  std::filesystem::path objects{};
  std::filesystem::path measures{};
  std::filesystem::path plot{};        ///< .png, or else SVG
  std::filesystem::path flow_video{};  ///< or, for an input of two frames, a .png
  std::filesystem::path flo{};         ///< a folder, as is `kitti`
  std::filesystem::path kitti{};
  std::filesystem::path report{};

  bool overwrite = false;
  bool keep_if_stopped = true;
  /// Files that no output may replace, besides those that the run reads.
  std::vector<std::filesystem::path> spared{};
};

/// What a run computes even if no output needs it, and what RunHooks::wants_drawing draws.
enum class Task : std::uint8_t { track, flow };

struct RunOptions {
  Task task = Task::track;
  Outputs outputs{};
  TrackerOptions tracker{};
  /// They come on top of the detected ones; set `tracker.max_points` to 0 for these alone.
  AddedPoints added{};
  std::vector<AddedObject> objects{};
  Direction direction = Direction::forward;
  MeasureOptions measure = MeasureOptions();  // with braces, GCC 12 sees an unset string
  std::filesystem::path mask{};  ///< an image, black or transparent where there may be no points
  OverlayOptions overlay{};
  bool caption = false;  ///< frame, time and point count, on the video
  bool legend = true;    ///< of the points' colours, on the video
  bool blur_objects = false;
  std::filesystem::path pin{};  ///< an image to put on each quad
  /// Unless it is set, points and outlines are not drawn over a blur or a pin, if `overlay` is the
  /// default too.
  std::optional<bool> draw_tracks{};
  FlowViewOptions flow_view{};
  ReadOptions read{};
  DecodeOptions decode{};
  EncodeOptions encode{};
  Compute compute{};
};

}  // namespace flowtrack
