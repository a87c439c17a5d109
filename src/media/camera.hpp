// Finding V4L2 cameras and choosing their mode. libavdevice does the capture.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flowtrack/frame.hpp"

namespace flowtrack::media {

/// In one that is wanted, zero or empty leaves a part open.
struct CameraMode {
  std::string format;  ///< FFmpeg's name: mjpeg, yuyv422, ...
  int width = 0;
  int height = 0;
  double rate = 0;  ///< the highest, in frames a second
};

struct Camera {
  std::string device;
  std::string name;  ///< or why it cannot be opened
  std::vector<CameraMode> modes;
  bool usable = false;
  /// A bare sensor's input, as in many laptops, which streams only once it has been set up.
  bool needs_set_up = false;
};

bool is_camera(const std::filesystem::path& file);

/// Every video device that can capture, or that cannot be asked.
std::vector<Camera> list_cameras();

/// The first of those that are likeliest to stream. There must be one.
const Camera& choose_camera(std::span<const Camera> cameras);

/// The device that "camera" or "/dev/videoN" means. Throws, with advice, if there is none.
std::string find_camera(const std::string& argument);

/// Throws, with advice, if the device cannot be opened or does not capture.
Camera describe_camera(const std::string& device);

/// The mode nearest to `wanted`, whose defaults are 1280x720 at 30 frames a second. Uncompressed
/// formats win where they reach the rate.
CameraMode choose_mode(std::span<const CameraMode> modes, const CameraMode& wanted);

/// How the raw YUV that the device is now set to codes colour. Nothing if it does not say.
std::optional<ColourCoding> camera_colour(const std::string& device);

/// What to tell a user whose camera failed with this errno.
std::string camera_advice(const std::string& device, int error);

}  // namespace flowtrack::media
