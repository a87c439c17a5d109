// Running the program, and FFmpeg's own tools, in a scratch folder.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <opencv2/core.hpp>
#include <vector>

namespace flowtrack::test {

struct Outcome {
  int code = 0;
  std::string out;
  std::string err;
};

/// A row of a tracks file.
struct Row {
  int frame = 0;
  double time = 0;
  int id = 0;
  double x = 0;
  double y = 0;
  double vx = 0;
  double vy = 0;
  double quality = 0;
};

/// A folder that lasts as long as this does. Names are relative to it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const {
    return folder_ / name;
  }

  /// Runs bash there, with the programs that were built beside this one on the PATH.
  Outcome sh(const std::string& script) const;
  /// The same for a script that must succeed. Returns its output, trimmed.
  std::string ok(const std::string& script) const;

  /// Encodes a coloured texture that moves 2 px right and 1 px down a frame, at 30 fps.
  void make_clip(const std::string& name, const std::string& options = kH264, int frames = 20,
                 cv::Size size = {160, 120}) const;
  static constexpr const char* kH264 = "-c:v libx264 -preset veryfast -crf 12 -pix_fmt yuv420p";

  void write(const std::string& name, std::string_view content) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  /// Every file below the folder, hidden ones too, in order.
  [[nodiscard]] std::vector<std::string> files() const;

  [[nodiscard]] std::vector<Row> tracks(const std::string& name) const;
  /// ffprobe's values for `entries`, such as "stream=width,height", of the first video stream.
  [[nodiscard]] std::string probe(const std::string& name, const std::string& entries) const;
  /// Of the video's frames, which must decode without errors.
  [[nodiscard]] std::vector<double> frame_times(const std::string& name) const;
  /// As RGB.
  [[nodiscard]] cv::Vec3i first_pixel(const std::string& name) const;

 private:
  std::filesystem::path folder_;
};

/// A library that was built from tests/stand_ins.
std::filesystem::path stand_in(const std::string& name);

/// The median step of the tracks from one frame to the next.
cv::Point2d median_motion(const std::vector<Row>& rows);
/// The `time` of each frame that has rows.
std::vector<double> times_of(const std::vector<Row>& rows);

MATCHER_P2(FailsWith, code, words, "exits with that code and one line that has those words") {
  *result_listener << "exit " << arg.code << ": " << arg.err;
  return arg.code == code && std::ranges::count(arg.err, '\n') == 1 &&
         arg.err.find(words) != std::string::npos;
}

MATCHER_P2(Moves, x, y, "has tracks that move so far a frame") {
  const cv::Point2d motion = median_motion(arg);
  *result_listener << "they move by " << motion;
  return cv::norm(motion - cv::Point2d(x, y)) < 0.1;
}

/// A bash function, `await CONDITION`, that waits up to a minute for a command to succeed.
inline constexpr std::string_view kAwait =
    "await() { for _ in {1..1200}; do eval \"$1\" && return; sleep 0.05; done; return 1; }; ";

}  // namespace flowtrack::test
