#include "media/camera.hpp"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/descriptor.hpp"
#include "core/fail.hpp"
#include "media/image_order.hpp"

namespace flowtrack::media {
namespace {

/// The formats that we ask for, the best first.
constexpr std::array<std::pair<std::uint32_t, std::string_view>, 11> kFormats{
    {{V4L2_PIX_FMT_YUV420, "yuv420p"},
     {V4L2_PIX_FMT_NV12, "nv12"},
     {V4L2_PIX_FMT_YUYV, "yuyv422"},
     {V4L2_PIX_FMT_UYVY, "uyvy422"},
     {V4L2_PIX_FMT_RGB24, "rgb24"},
     {V4L2_PIX_FMT_BGR24, "bgr24"},
     {V4L2_PIX_FMT_MJPEG, "mjpeg"},
     {V4L2_PIX_FMT_JPEG, "mjpeg"},
     {V4L2_PIX_FMT_GREY, "gray"},
     {V4L2_PIX_FMT_Y16, "gray16le"},
     {V4L2_PIX_FMT_H264, "h264"}}};

double highest_rate(int device, std::uint32_t format, std::uint32_t width, std::uint32_t height) {
  double highest = 0;
  v4l2_frmivalenum entry{.pixel_format = format, .width = width, .height = height};
  for (; ioctl(device, VIDIOC_ENUM_FRAMEINTERVALS, &entry) == 0; ++entry.index) {
    const v4l2_fract interval =
        entry.type == V4L2_FRMIVAL_TYPE_DISCRETE ? entry.discrete : entry.stepwise.min;
    highest = std::max(
        highest, static_cast<double>(interval.denominator) / std::max(interval.numerator, 1U));
  }
  return highest;
}

/// A device with a continuous range of sizes lists none, and takes what it is asked for.
std::vector<CameraMode> list_modes(int device) {
  std::vector<CameraMode> modes;
  for (const auto& [format, name] : kFormats) {
    v4l2_frmsizeenum entry{.pixel_format = format};
    for (; ioctl(device, VIDIOC_ENUM_FRAMESIZES, &entry) == 0 &&
           entry.type == V4L2_FRMSIZE_TYPE_DISCRETE;
         ++entry.index) {
      const auto [width, height] = entry.discrete;
      modes.push_back({std::string{name}, static_cast<int>(width), static_cast<int>(height),
                       highest_rate(device, format, width, height)});
    }
  }
  return modes;
}

/// Nothing if it is not a camera, as the second device of most webcams is not.
std::optional<Camera> ask(const std::string& device) {
  const Descriptor file{open(device.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)};
  if (!file) return Camera{device, camera_advice(device, errno)};
  v4l2_capability about{};
  if (ioctl(file.get(), VIDIOC_QUERYCAP, &about) != 0 ||
      (about.device_caps & V4L2_CAP_VIDEO_CAPTURE) == 0)
    return std::nullopt;
  const bool needs_set_up = (about.device_caps & V4L2_CAP_IO_MC) != 0;
  return Camera{device,
                fmt::format("{}{}", reinterpret_cast<const char*>(about.card),
                            needs_set_up ? " (a bare sensor's input)" : ""),
                list_modes(file.get()), true, needs_set_up};
}

}  // namespace

bool is_camera(const std::filesystem::path& file) {
  constexpr unsigned kVideoForLinux = 81;
  struct stat status {};
  return stat(file.c_str(), &status) == 0 && S_ISCHR(status.st_mode) &&
         major(status.st_rdev) == kVideoForLinux;
}

std::vector<Camera> list_cameras() {
  std::vector<Camera> cameras;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{"/dev", ignored}) {
    if (!entry.path().filename().string().starts_with("video") || !is_camera(entry.path()))
      continue;
    if (auto camera = ask(entry.path().string())) cameras.push_back(*std::move(camera));
  }
  std::ranges::sort(cameras, natural_less, &Camera::device);
  return cameras;
}

const Camera& choose_camera(std::span<const Camera> cameras) {
  return *std::ranges::min_element(cameras, {}, [](const Camera& camera) {
    return std::pair{camera.needs_set_up, !camera.usable};
  });
}

std::string find_camera(const std::string& argument) {
  const auto cameras = list_cameras();
  if (cameras.empty())
    fail("{}: no camera was found; plug one in, or try `flowtrack track demo --show`", argument);
  if (argument != "camera") fail("there is no camera {}; `flowtrack devices` lists them", argument);
  return choose_camera(cameras).device;
}

Camera describe_camera(const std::string& device) {
  const auto camera = ask(device);
  if (!camera) fail("{} does not capture video; `flowtrack devices` lists the cameras", device);
  if (!camera->usable) fail("{}", camera->name);
  return *camera;
}

CameraMode choose_mode(std::span<const CameraMode> modes, const CameraMode& wanted) {
  const CameraMode usual{"", 1280, 720, 30};
  const CameraMode size = wanted.width > 0 ? wanted : usual;
  const double rate = wanted.rate > 0 ? wanted.rate : usual.rate;
  const auto badness = [&](const CameraMode& mode) {
    const double too_slow = std::max(std::round(rate - mode.rate), 0.0);
    const double other_size = std::abs(std::log(1.0 * mode.width / size.width)) +
                              std::abs(std::log(1.0 * mode.height / size.height));
    const bool other_format = !wanted.format.empty() && mode.format != wanted.format;
    // A size that was asked for comes before the rate; the usual one comes after.
    return std::tuple{other_format, wanted.width > 0 ? other_size : 0, too_slow, other_size};
  };
  const auto best = std::ranges::min_element(modes, {}, badness);
  if (best == modes.end()) return wanted;
  if (std::get<0>(badness(*best)))
    fail<UsageError>("the camera has no format {}; `flowtrack devices` lists its modes",
                     wanted.format);
  return {best->format, best->width, best->height,
          best->rate > 0 ? std::min(rate, best->rate) : rate};
}

std::optional<ColourCoding> camera_colour(const std::string& device) {
  const Descriptor file{open(device.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)};
  v4l2_format format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
  const v4l2_pix_format& now = format.fmt.pix;
  if (!file || ioctl(file.get(), VIDIOC_G_FMT, &format) != 0) return std::nullopt;
  const int space = static_cast<int>(now.colorspace);
  const int matrix = now.ycbcr_enc != V4L2_YCBCR_ENC_DEFAULT ? static_cast<int>(now.ycbcr_enc)
                                                             : V4L2_MAP_YCBCR_ENC_DEFAULT(space);
  const int range = now.quantization != V4L2_QUANTIZATION_DEFAULT
                        ? static_cast<int>(now.quantization)
                        : V4L2_MAP_QUANTIZATION_DEFAULT(false, space, matrix);
  const bool is_709 = matrix == V4L2_YCBCR_ENC_709 || matrix == V4L2_YCBCR_ENC_XV709 ||
                      matrix == V4L2_YCBCR_ENC_SMPTE240M;
  const bool is_2020 = matrix == V4L2_YCBCR_ENC_BT2020 || matrix == V4L2_YCBCR_ENC_BT2020_CONST_LUM;
  return ColourCoding{is_709    ? ColourMatrix::bt709
                      : is_2020 ? ColourMatrix::bt2020
                                : ColourMatrix::bt601,
                      range == V4L2_QUANTIZATION_FULL_RANGE};
}

std::string camera_advice(const std::string& device, int error) {
  if (error == EBUSY)
    return fmt::format("{0} is busy; close the program that uses it (`fuser -v {0}` names it)",
                       device);
  if (error == EACCES || error == EPERM) {
    return fmt::format(
        "no permission to use {}; run `sudo usermod -aG video $USER` and log in again", device);
  }
  if (error == EPIPE || error == ENOLINK) {
    return fmt::format(
        "{} streams only once media-ctl or libcamera has set it up; `flowtrack devices` lists "
        "other cameras",
        device);
  }
  return fmt::format("cannot open {}: {}", device, errno_text(error));
}

}  // namespace flowtrack::media
