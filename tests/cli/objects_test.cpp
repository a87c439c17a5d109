#include "support/object_scenes.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::HasSubstr;

class ObjectFlags : public testing::Test {
 protected:
  /// A square at (40 + 3 n, 50) in frame n, which is hidden from frame 12 on.
  ObjectFlags() {
    const ObjectScene scene{
        [](int frame) { return box(40 + 3 * static_cast<float>(frame), 50, 64, 64); }, false, 0,
        [](int frame) {
          return frame >= 12 ? cv::Rect{0, 0, 256, 192} : cv::Rect{};
        }};
    here_.write("in.y4m", scene.video(15));
  }

  Outcome track(const std::string& flags) const {
    return here_.sh("flowtrack track in.y4m -q " + flags);
  }

  /// As RGB.
  cv::Mat3b frame_of(const std::string& video, int number) const {
    here_.ok(fmt::format(
        "ffmpeg -v error -y -i {} -vf trim=start_frame={} -frames:v 1 -pix_fmt rgb24 a.rgb", video,
        number));
    std::string pixels = here_.read("a.rgb");
    return cv::Mat{192, 256, CV_8UC3, pixels.data()}.clone();
  }

  Scratch here_;
  static constexpr const char* kQuad = "--quad 40,50,104,50,104,114,40,114";
};

double detail_in(const cv::Mat& picture) {
  cv::Mat edges;
  cv::Mat gray;
  cv::cvtColor(picture, gray, cv::COLOR_RGB2GRAY);
  cv::Laplacian(gray, edges, CV_32F, 3);
  return cv::norm(edges);
}

TEST_F(ObjectFlags, NumberMarksInOrderAndCorrectThemByName) {
  here_.write("p.csv", "id,x,y,name\n4,200,20,far\n");
  EXPECT_EQ(track(fmt::format("--point 'a b=70,80' --points p.csv {} --box 40,50,64,64 --point "
                              "20,20 --point 'a b=90,90@3' --duration 0.2 "
                              "--events e.csv --objects o.csv --plot p.svg",
                              kQuad))
                .err,
            "");
  EXPECT_EQ(here_.ok("cut -d, -f1,3,4 e.csv | xargs"),
            "frame,id,event 0,4,born 0,5,born 0,6,born 3,5,corrected");
  EXPECT_EQ(here_.ok("head -2 o.csv"),
            "frame,time,id,x,y,vx,vy,x1,y1,x2,y2,x3,y3,x4,y4,quality\n"
            "0,0.000000,0,72.000,82.000,0.000,0.000,40.000,50.000,104.000,50.000,104.000,114.000,"
            "40.000,114.000,1.000");
  for (const char* label : {">far<", ">a b<", ">point 6<", ">object 1<", ">speed (px/s)<"})
    EXPECT_THAT(here_.read("p.svg"), HasSubstr(label));
}

TEST_F(ObjectFlags, EachWrongOneGetsOneLineThatNamesIt) {
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"--box 300,10,20,20", 1, "--box 300,10,20,20: its centre is outside the 256x192"},
      {"--box 10,10,0,20", 2, "--box 10,10,0,20: a box must be at least"},
      {"--box 10,10,20", 2, "--box must be [NAME=]X,Y,W,H[@FRAME]"},
      {"--point 1,nan", 2, "not '1,nan'"},
      {"--point 5,5@1.5", 2, "frames from 0"},
      {"--point 500,5", 1, "--point 500,5: the point (500, 5) is outside"},
      {"--quad 10,10,90,90,90,10,10,90", 2, "crosses itself"},
      {"--quad 10,10,10,90,90,90,90,10 --pin in.y4m", 2, "would be mirrored"},
      {"--box 10,10,20,20 --pin in.y4m", 2, "--pin needs a --quad"},
      {"--quad 10,10,90,10,90,90,10,90 --pin in.y4m", 1, "is a video"},
      {"--point 5,5@15", 1, "--point 5,5@15: there is no frame 15; the last is 14"},
      {"--box 10,10,20,20@99 --direction both", 1, "@99: there is no frame 99; the last is 14"},
      {"--point 5,5 --scale 1,2,1,2=1m --measures m.csv", 2, "1,2,1,2=1m has no length"},
      {"--point 5,5 --scale 1,2,3,4=0m --measures m.csv", 2, "has no length"},
      {"--point 5,5 --scale 1,2,3,4=1,5m --measures m.csv", 2, "--scale must be like"},
      {"--point 5,5 --scale 1,2,3,4=1m", 2, "are for --measures"},
      {"--point 5,5 --scale 0,0,5000,0=1m --plot p.svg", 1, "(5000, 0) is outside"},
      {"--box 10,10,20,20 --tracks t.csv", 2, "go to --objects"},
      {"--point 5,5 --plot p.pdf", 2, ".svg or .png"},
      {"--point 5,5 --direction both --realtime --tracks t.csv", 2, "--direction must be forward"},
      {"--direction both", 2, "give a --point"},
      {"--blur-objects", 2, "give a --box"},
      {"--box 10,10,20,20 --blur-objects --objects o.csv", 2, "name one with -o"}};
  for (const auto& [flags, code, words] : cases)
    EXPECT_THAT(track(flags), FailsWith(code, words)) << flags;
  EXPECT_THAT(here_.sh("cat in.y4m | flowtrack track - -q --point 5,5 --direction backward"),
              FailsWith(2, "can be read only once"));
  EXPECT_EQ(here_.files(), std::vector<std::string>{"in.y4m"});
}

TEST_F(ObjectFlags, ABlurOutlastsALossWhichIsReportedAndNothingElseIsDrawn) {
  const Outcome outcome = track("--box face=46,50,64,64@2 --blur-objects --quality 0 -o out.mp4");
  EXPECT_THAT(outcome.err, HasSubstr("object 0 (face) may not be blurred in frames 0 to 1"));
  EXPECT_THAT(
      outcome.err,
      HasSubstr(
          "was lost in frame 12 and not found again, so it may not be blurred in frames 12 to 14"));
  for (const int number : {8, 13}) {
    const cv::Mat before = frame_of("in.y4m", number);
    const cv::Mat after = frame_of("out.mp4", number);
    const cv::Rect face{40 + 3 * number, 50, 64, 64};
    EXPECT_LT(detail_in(after(face)), 0.2 * detail_in(before(face))) << number;
    EXPECT_EQ(cv::norm(after.rowRange(140, 192), before.rowRange(140, 192)), 0);
  }
}

TEST_F(ObjectFlags, ABlurCoversAQuadInAnyPerspective) {
  const cv::Mat before = frame_of("in.y4m", 0);
  for (const int far_half : {40, 20, 17, 12, 6}) {
    track(
        fmt::format("--quad {},100,{},100,248,180,8,180 --blur-objects --duration 0.03 --quality 0 "
                    "--overwrite -o out.mp4",
                    128 - far_half, 128 + far_half));
    const cv::Mat after = frame_of("out.mp4", 0);
    for (const cv::Rect part : {cv::Rect{20, 174, 216, 6}, cv::Rect{110, 120, 36, 50}})
      EXPECT_LT(detail_in(after(part)), 0.25 * detail_in(before(part))) << far_half << part;
  }
}

TEST_F(ObjectFlags, ABriefLossIsReportedIfItEndsElsewhereAndByEveryBatchThatKeepsTheVideo) {
  const std::string batch =
      "flowtrack batch in.y4m --out-dir out --blur-objects --box a=40,50,64,64 --box "
      "a=170,100,64,64@14 --outputs video";
  for (const char* more : {"", ",objects", ""})
    EXPECT_THAT(here_.sh(batch + more).err,
                HasSubstr("frames 12 to 13, where the blur may miss it"));
  EXPECT_THAT(here_.sh(batch + ",flow --view arrows"), FailsWith(2, "without its blur"));
}

TEST_F(ObjectFlags, APinKeepsItsColoursItsWayUpAndItsTransparency) {
  here_.ok(
      "ffmpeg -v error -f lavfi -i "
      "\"color=s=301x301,format=rgba,geq=r='200*lt(X,150)':g=40:b='200*gte(X,150)':a='255*lt(Y,200)"
      "'\" -frames:v 1 pin.png");
  track(fmt::format("{} --pin pin.png --quality 0 -o out.mp4", kQuad));
  const cv::Mat3b pinned = frame_of("out.mp4", 10);
  EXPECT_LT(cv::norm(cv::Vec3i{pinned(60, 80)} - cv::Vec3i{200, 40, 0}), 6);
  EXPECT_LT(cv::norm(cv::Vec3i{pinned(60, 124)} - cv::Vec3i{0, 40, 200}), 6);
  EXPECT_EQ(cv::norm(pinned.rowRange(98, 192), frame_of("in.y4m", 10).rowRange(98, 192)), 0);
}

TEST_F(ObjectFlags, TheOverlayShowsAWholeTrailAndACrossWhereItEnded) {
  track("--point 70,80 --trail 0 --quality 0 -o dots.mp4");
  track("--point 70,80 --quality 0 -o out.mp4");
  const auto is_drawn_on = [&](const std::string& video, cv::Point place) {
    return cv::norm(cv::Vec3i{frame_of(video, 14)(place)} -
                    cv::Vec3i{frame_of("in.y4m", 14)(place)}) > 20;
  };
  EXPECT_TRUE(is_drawn_on("out.mp4", {72, 80}));
  EXPECT_FALSE(is_drawn_on("dots.mp4", {72, 80}));
  EXPECT_TRUE(is_drawn_on("out.mp4", {106, 83}));
}

TEST_F(ObjectFlags, NamesAndUnitsStayTextInAPlot) {
  track("--point '<b>&\xff=70,80' --scale '0,0,10,0=5 µm' --plot p.svg --measures m.csv");
  EXPECT_EQ(here_.ok("python3 -c \"import xml.etree.ElementTree as x; t = [e.text for e in "
                     "x.parse('p.svg').iter()]; print(t[-1], 'x (µm)' in t)\""),
            "<b>& True");
  EXPECT_EQ(here_.ok("head -2 m.csv"),
            "frame,time,kind,id,x,y,vx,vy,ax,ay,speed\n0,0.000000,point,0,35.25,55.75,,,,,");
  track("--point 70,80 --plot p.png");
  EXPECT_EQ(here_.probe("p.png", "stream=codec_name"), "png");
}

TEST_F(ObjectFlags, ABatchWritesTheSameAndMakesOnlyWhatIsMissing) {
  const std::string marks =
      "--box 52,50,64,64@4 --direction both --scale 0,0,10,0=1m --blur-objects";
  track(marks + " -o out.mp4 --objects o.csv --measures m.csv");
  const std::string batch =
      "flowtrack batch in.y4m --out-dir out --outputs video,objects,measures,plot ";
  here_.ok(batch + marks + " && rm out/in.y4m.objects.csv && " + batch + marks);
  here_.ok(
      "cmp o.csv out/in.y4m.objects.csv && cmp m.csv out/in.y4m.measures.csv && test -s "
      "out/in.y4m.plot.svg");
  EXPECT_THAT(here_.sh(batch + marks + " --box 9,9,20,20").err,
              HasSubstr("was made with other options"));
}

}  // namespace
}  // namespace flowtrack::test
