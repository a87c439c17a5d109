#include <opencv2/video/tracking.hpp>

#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::ElementsAre;

TEST(Flow, WritesFilesThatOpenCvReadsAndAVideo) {
  const Scratch here;
  here.make_clip("in.mp4", Scratch::kH264, 3);
  here.ok("flowtrack flow in.mp4 --flo flo --kitti kitti/ -o out.mp4 --view both");
  EXPECT_THAT(here.files(), ElementsAre("flo/000000.flo", "flo/000001.flo", "in.mp4",
                                        "kitti/000000.png", "kitti/000001.png", "out.mp4"));
  const cv::Mat flow = cv::readOpticalFlow(here / "flo/000001.flo");
  EXPECT_EQ(flow.size(), cv::Size(160, 120));
  EXPECT_LT(cv::norm(cv::mean(flow) - cv::Scalar{2, 1}), 0.05);
  EXPECT_EQ(here.probe("out.mp4", "stream=width,height,nb_frames"), "320 120 3");

  here.ok("ffmpeg -v error -i kitti/000001.png -pix_fmt rgb48le -f rawvideo ../kitti.raw");
  std::string samples = here.read("../kitti.raw");
  const cv::Mat kitti{120, 160, CV_16UC3, samples.data()};
  const cv::Vec2f middle = flow.at<cv::Vec2f>(60, 80);
  EXPECT_EQ(kitti.at<cv::Vec3w>(60, 80),
            cv::Vec3w(32768 + cvRound(64 * middle[0]), 32768 + cvRound(64 * middle[1]), 1));
  EXPECT_EQ(kitti.at<cv::Vec3w>(60, 159)[2], 0);
}

TEST(Flow, ReplacesAnEarlierRunWholeAndOnlyIfAsked) {
  const Scratch here;
  here.make_clip("in.mp4", Scratch::kH264, 5);
  here.ok("flowtrack flow in.mp4 --flo flo; echo mine > flo/notes.txt");
  EXPECT_THAT(here.sh("flowtrack flow in.mp4 --flo flo"), FailsWith(1, "--overwrite"));
  here.ok("flowtrack flow in.mp4 --flo flo --duration 0.06 --overwrite");
  EXPECT_THAT(here.files(), ElementsAre("flo/000000.flo", "flo/notes.txt", "in.mp4"));
}

TEST(Flow, OfTwoPicturesIsAPicture) {
  const Scratch here;
  here.make_clip("%d.png", "", 2);
  here.ok(
      "flowtrack flow 1.png 2.png -o flow.png --full-scale 2.236; ffmpeg -v error -i flow.png -vf "
      "crop=1:1:100:40 -pix_fmt rgb24 -f rawvideo ../pixel");
  const std::string pixel = here.read("../pixel");
  // Middlebury's colour for (2, 1) at full scale.
  EXPECT_LT(cv::norm(cv::Vec3i{cv::Vec3b(pixel[0], pixel[1], pixel[2])} - cv::Vec3i{255, 68, 0}),
            20);
}

TEST(Flow, NeedsTwoFramesOfOneSize) {
  const Scratch here;
  here.make_clip("a.png", "", 1);
  here.make_clip("b.png", "", 1, {80, 60});
  EXPECT_THAT(here.sh("flowtrack flow -q a.png b.png"),
              FailsWith(1, "a.png is 160x120 but b.png is 80x60"));
  EXPECT_THAT(here.sh("flowtrack flow -q a.png --flo flo"), FailsWith(1, "only one frame"));
  EXPECT_THAT(here.files(), ElementsAre("a.png", "b.png"));
}

TEST(Flow, OfDeepFramesIsUnmovedWhenALampChangesTheirStretch) {
  const Scratch here;
  here.make_clip(
      "in.mkv",
      "-vf 'format=gray16le,geq=lum=900+p(X\\,Y)/100+gte(N\\,2)*lt(Y\\,20)*(4000+9*X):i=nearest' "
      "-c:v ffv1",
      4);
  here.ok("flowtrack flow in.mkv --flo flo");
  for (const char* name : {"flo/000000.flo", "flo/000001.flo", "flo/000002.flo"}) {
    std::string file = here.read(name);
    const cv::Mat below_the_lamp = cv::Mat(120, 160, CV_32FC2, file.data() + 12)({10, 60, 140, 50});
    EXPECT_LT(cv::norm(cv::mean(cv::abs(below_the_lamp - cv::Scalar{2, 1}))), 0.2) << name;
  }
}

}  // namespace
}  // namespace flowtrack::test
