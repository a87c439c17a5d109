// For LD_PRELOAD: makes a file named `webcam` pass for a V4L2 camera of 1280x720 at 30 fps, which
// is unplugged after its last frame. The file holds the buffers.
//
// WEBCAM_FRAMES    a letter for each frame: g is good, e is flagged as an error, and s is short
// WEBCAM_JPEG      if set, it sends the file `picture` as MJPEG, and otherwise as YUYV
// WEBCAM_SPACE     its v4l2_colorspace; sRGB if not set
// WEBCAM_SENSOR    if set, it is a bare sensor's input that has not been set up

#include <dlfcn.h>
#include <linux/videodev2.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <mutex>
#include <sstream>
#include <string_view>

namespace {

using Clock = std::chrono::steady_clock;

constexpr unsigned kWidth = 1280;
constexpr unsigned kHeight = 720;
constexpr unsigned kRate = 30;
constexpr unsigned kBuffers = 8;
constexpr unsigned kBufferBytes = 1 << 21;

std::deque<unsigned> empty_buffers;
unsigned frames_sent = 0;
Clock::time_point started;

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

unsigned pixel_format() { return is_set("WEBCAM_JPEG") ? V4L2_PIX_FMT_MJPEG : V4L2_PIX_FMT_YUYV; }

int refuse(int error) {
  errno = error;
  return -1;
}

int take_frame(int file, v4l2_buffer& buffer) {
  static const std::string kPicture =
      (std::ostringstream{} << std::ifstream{"picture", std::ios::binary}.rdbuf()).str();
  const std::string_view frames = std::getenv("WEBCAM_FRAMES");
  const auto due = started + frames_sent * std::chrono::microseconds{1'000'000 / kRate};
  if (Clock::now() < due || empty_buffers.empty()) return refuse(EAGAIN);
  if (frames_sent == frames.size()) return refuse(ENODEV);
  const char kind = frames[frames_sent];
  buffer.index = empty_buffers.front();
  empty_buffers.pop_front();
  buffer.bytesused = kind == 's' ? kPicture.size() / 2 : kPicture.size();
  buffer.flags = kind == 'e' ? V4L2_BUF_FLAG_ERROR : 0;
  buffer.sequence = frames_sent++;
  const auto stamp = due.time_since_epoch() / std::chrono::microseconds{1};
  buffer.timestamp = {stamp / 1'000'000, stamp % 1'000'000};
  // A decoder reads a little past the end, where the last frame must not show through.
  const std::string bytes = kPicture.substr(0, buffer.bytesused) + std::string(64, '\0');
  return pwrite(file, bytes.data(), bytes.size(), buffer.index * kBufferBytes) < 0 ? -1 : 0;
}

int describe(unsigned request, void* argument) {
  switch (request) {
    case VIDIOC_QUERYCAP: {
      const unsigned can = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING |
                           (is_set("WEBCAM_SENSOR") ? V4L2_CAP_IO_MC : 0);
      *static_cast<v4l2_capability*>(argument) = {
          .card = "Stand-in", .capabilities = can, .device_caps = can};
      return 0;
    }
    case VIDIOC_ENUM_FRAMESIZES: {
      auto& size = *static_cast<v4l2_frmsizeenum*>(argument);
      size.type = V4L2_FRMSIZE_TYPE_DISCRETE;
      size.discrete = {kWidth, kHeight};
      return size.index == 0 && size.pixel_format == pixel_format() ? 0 : refuse(EINVAL);
    }
    case VIDIOC_G_FMT:
    case VIDIOC_S_FMT: {
      const char* space = std::getenv("WEBCAM_SPACE");
      static_cast<v4l2_format*>(argument)->fmt.pix = {
          .width = kWidth,
          .height = kHeight,
          .pixelformat = pixel_format(),
          .field = V4L2_FIELD_NONE,
          .colorspace =
              static_cast<unsigned>(space != nullptr ? std::atoi(space) : V4L2_COLORSPACE_SRGB)};
      return 0;
    }
    case VIDIOC_G_PARM:
    case VIDIOC_S_PARM:
      static_cast<v4l2_streamparm*>(argument)->parm.capture = {.capability = V4L2_CAP_TIMEPERFRAME,
                                                               .timeperframe = {1, kRate}};
      return 0;
    case VIDIOC_G_INPUT:
      *static_cast<int*>(argument) = 0;
      return 0;
    case VIDIOC_ENUMINPUT:
      return 0;
    default:
      return refuse(EINVAL);
  }
}

int answer(int file, unsigned request, void* argument) {
  auto* const buffer = static_cast<v4l2_buffer*>(argument);
  switch (request) {
    case VIDIOC_REQBUFS:
      static_cast<v4l2_requestbuffers*>(argument)->count = kBuffers;
      return ftruncate(file, kBuffers * kBufferBytes);
    case VIDIOC_QUERYBUF:
      buffer->length = kBufferBytes;
      buffer->m.offset = buffer->index * kBufferBytes;
      return 0;
    case VIDIOC_QBUF:
      empty_buffers.push_back(buffer->index);
      return 0;
    case VIDIOC_DQBUF:
      return take_frame(file, *buffer);
    case VIDIOC_STREAMON:
      started = Clock::now() + std::chrono::milliseconds{100};
      return is_set("WEBCAM_SENSOR") ? refuse(ENOLINK) : 0;
    case VIDIOC_STREAMOFF:
      return 0;
    default:
      return describe(request, argument);
  }
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" int ioctl(int file, unsigned long request, void* argument) {
  static std::mutex mutex;  // buffers come back on any thread
  if (_IOC_TYPE(request) != 'V') return real<decltype(ioctl)>("ioctl")(file, request, argument);
  const std::lock_guard lock{mutex};
  return answer(file, request, argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
extern "C" int stat(const char* path, struct stat* status) noexcept {
  constexpr unsigned kVideoForLinux = 81;
  const int result = real<int(const char*, struct stat*)>("stat")(path, status);
  if (result == 0 && std::string_view{path} == "webcam") {
    status->st_mode = S_IFCHR | 0666;
    status->st_rdev = makedev(kVideoForLinux, 0);
  }
  return result;
}

/// What `stat` becomes in a program that was built for glibc before 2.33, as conda's are.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's own name
extern "C" int __xstat(int /*version*/, const char* path, struct stat* status) {
  return stat(path, status);
}
