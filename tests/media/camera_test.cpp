#include "media/camera.hpp"

#include <gmock/gmock.h>

#include "flowtrack/error.hpp"

namespace flowtrack::test {
namespace {

const std::vector<media::CameraMode> kWebcam{{"yuyv422", 640, 480, 30},  {"yuyv422", 1280, 720, 10},
                                             {"yuyv422", 1920, 1080, 5}, {"mjpeg", 640, 480, 30},
                                             {"mjpeg", 1280, 720, 60},   {"mjpeg", 1920, 1080, 30}};

std::tuple<std::string, int, double> chosen(const media::CameraMode& wanted) {
  const media::CameraMode mode = media::choose_mode(kWebcam, wanted);
  return {mode.format, mode.width, mode.rate};
}

TEST(CameraMode, IsMjpegOnlyWhereThatGivesTheRate) {
  EXPECT_EQ(chosen({}), std::tuple("mjpeg", 1280, 30));
  EXPECT_EQ(chosen({"", 640, 480}), std::tuple("yuyv422", 640, 30));
  EXPECT_EQ(chosen({"", 1280, 720, 10}), std::tuple("yuyv422", 1280, 10));
  EXPECT_EQ(chosen({"", 1920, 1080, 60}), std::tuple("mjpeg", 1920, 30));
  EXPECT_EQ(chosen({"yuyv422"}), std::tuple("yuyv422", 640, 30));
  EXPECT_THROW(chosen({"nv12"}), UsageError);
}

TEST(Camera, IsAWebcamBeforeABareSensor) {
  std::vector<media::Camera> cameras{{"/dev/video0", "sensor", {}, true, true},
                                     {"/dev/video1", "no permission"},
                                     {"/dev/video32", "webcam", {}, true},
                                     {"/dev/video34", "another", {}, true}};
  EXPECT_EQ(media::choose_camera(cameras).name, "webcam");
  cameras.resize(2);
  EXPECT_EQ(media::choose_camera(cameras).name, "no permission");
}

TEST(CameraAdvice, SaysWhatToDo) {
  EXPECT_THAT(media::camera_advice("/dev/video0", EBUSY),
              testing::HasSubstr("fuser -v /dev/video0"));
  EXPECT_THAT(media::camera_advice("/dev/video0", EACCES), testing::HasSubstr("usermod -aG video"));
}

}  // namespace
}  // namespace flowtrack::test
