#include <gmock/gmock.h>

#include "support/backends.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

const cv::Size kSize{160, 120};

class Channels : public OnBackend {
 protected:
  /// A red marker on a green that is just as bright.
  static cv::Mat marker(int frame) {
    cv::Mat picture{kSize, CV_8UC3, cv::Scalar{60, 125, 55}};
    cv::circle(picture, {40 + 5 * frame, 60}, 7, cv::Scalar{45, 45, 218}, cv::FILLED, cv::LINE_AA);
    return picture;
  }
};
FT_RUN_ON(Channels, both_backends());

TEST_P(Channels, EachGivesTheTracksOfThatPlaneAlone) {
  const std::array planes{texture(kSize, 1), texture(kSize, 2), texture(kSize, 3)};
  for (const auto& [channel, plane] :
       {std::pair{Channel::blue, 0}, {Channel::green, 1}, {Channel::red, 2}}) {
    cv::Mat bgr;
    cv::merge(planes, bgr);
    Tracker in_colour{{.max_points = 30, .channel = channel}, compute()};
    Tracker in_gray{{.max_points = 30}, compute()};
    for (int frame = 0; frame < 3; ++frame) {
      const cv::Rect shown{frame, 0, 151, 99};
      EXPECT_TRUE(in_colour.track(as_frame(bgr(shown))) ==
                  in_gray.track(as_frame(planes[plane](shown))));
    }
  }
}

TEST_P(Channels, AutoFollowsAMarkerThatDiffersOnlyInColourInEveryFormat) {
  for (const PixelFormat format : {PixelFormat::bgr, PixelFormat::yuv420}) {
    Tracker tracker{{.max_points = 0, .channel = Channel::automatic}, compute()};
    TrackedFrame result;
    for (int index = 0; index < 12; ++index) {
      if (index == 2) tracker.add_point({50, 60});
      const cv::Mat bgr = marker(index);
      cv::Mat yuv;
      cv::cvtColor(bgr, yuv, cv::COLOR_BGR2YUV_I420);
      const Frame planar{format,
                         kSize.width,
                         kSize.height,
                         {yuv.data, yuv.data + kSize.area(), yuv.data + kSize.area() * 5 / 4},
                         {160, 80, 80},
                         {},
                         {ColourMatrix::bt601}};
      result = tracker.track(format == PixelFormat::bgr ? as_frame(bgr) : planar);
    }
    ASSERT_EQ(result.tracks.size(), 1);
    EXPECT_LT(distance(result.tracks[0].position, {95, 60}), 0.7);
  }
}

TEST_P(Channels, AColourIsRefusedForGrayFramesAndAutoIsTheirLuma) {
  const cv::Mat gray = texture(kSize, 1);
  EXPECT_THROW(Tracker({.channel = Channel::red}, compute()).track(as_frame(gray)), UsageError);
  EXPECT_TRUE(Tracker({.channel = Channel::automatic}, compute()).track(as_frame(gray)) ==
              Tracker({}, compute()).track(as_frame(gray)));
}

}  // namespace
}  // namespace flowtrack::test
