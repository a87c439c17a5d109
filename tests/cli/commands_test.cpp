#include <nlohmann/json.hpp>

#include "cli/progress.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST(Track, FollowsJustTheUsersPointsEachFromItsFrame) {
  const Scratch here;
  here.make_clip("in.mp4");
  here.write("p.csv",
             "\xEF\xBB\xBFMy points\r\nID;Frame;X;Y\r\n7;2;40,5;30\r\n7;10;80;60\r\n3;0;20;20\r\n");
  here.ok("flowtrack track in.mp4 --points p.csv --tracks t.csv --events e.csv");
  EXPECT_EQ(here.read("e.csv"),
            "frame,time,id,event\n0,0.000000,3,born\n2,0.066667,7,born\n10,0.333333,7,corrected\n");
  const Row last = here.tracks("t.csv").back();
  EXPECT_EQ(here.tracks("t.csv").size(), 38);
  EXPECT_LT(std::hypot(last.x - 98, last.y - 69), 0.2);
  EXPECT_NEAR(last.vx, 60, 4);
  EXPECT_EQ(here.ok("flowtrack track in.mp4 --points p.csv --max-points 2 --duration 0.01 --tracks "
                    "- | cut -d, -f3 | xargs"),
            "id 3 8 9");
}

TEST(Track, WarnsOfEachPickedPointThatIsLostForGood) {
  const Scratch here;
  here.make_clip("in.mp4");
  here.write("p.csv", "id,x,y\n4,150.5,40\n5,20,20\n");
  EXPECT_THAT(here.sh("flowtrack track in.mp4 -q --points p.csv --max-points 50 --tracks t.csv"),
              FailsWith(0, "in.mp4: point 4 was lost in frame 5 (left) and not found again; if"));
  here.write("p.csv", "frame,id,x,y\n0,4,150.5,40\n9,4,20,20\n");
  EXPECT_EQ(here.sh("flowtrack track in.mp4 -q --points p.csv --tracks u.csv").err, "");
}

TEST(Track, FollowsAColourChannelWithOrWithoutAVideo) {
  const Scratch here;
  here.ok(
      "ffmpeg -v error -f lavfi -i \"color=s=160x120:d=0.4,format=yuv420p,geq=lum=100:cb=128:"
      "cr='128+80*exp(-(pow(X-20-N,2)+pow(Y-30,2))/20)'\" -c:v ffv1 in.mkv");
  here.write("p.csv", "x,y\n40,60\n");
  here.ok(
      "flowtrack track in.mkv --points p.csv --channel auto --tracks t.csv;"
      "flowtrack track in.mkv --points p.csv --channel red -o out.mp4 --tracks - | cmp - t.csv");
  EXPECT_EQ(here.tracks("t.csv").size(), 10);
  EXPECT_THAT(here.tracks("t.csv"), Moves(2, 0));
}

TEST(Track, KeepsToAMaskImage) {
  const Scratch here;
  here.make_clip("in.mp4");
  here.ok(
      "ffmpeg -v error -f lavfi -i color=black:s=160x120,drawbox=80:0:80:120:blue:fill -frames:v 1 "
      "mask.png; ffmpeg -v error -i mask.png -s 80x60 small.png;"
      "flowtrack track in.mp4 --mask mask.png --tracks t.csv");
  EXPECT_GE(std::ranges::min(here.tracks("t.csv"), {}, &Row::x).x, 79.5);
  here.ok(
      "ffmpeg -v error -i mask.png -vf 'format=gray16le,geq=lum=gte(X\\,80):i=nearest' labels.png;"
      "flowtrack track in.mp4 --mask labels.png --tracks - | cmp - t.csv");
  EXPECT_THAT(here.sh("flowtrack track in.mp4 --mask small.png"),
              FailsWith(1, "small.png is 80x60"));
}

TEST(Track, LeavesOutWhereAMaskOfAnyDepthIsBlackOrTransparent) {
  const Scratch here;
  here.make_clip("in.mp4");
  const std::string white =
      "ffmpeg -v error -y -f lavfi -i "
      "'color=white:s=160x120:d=0.1,format=gbrap,geq=r=255:g=255:b=255:a=255*gte(X\\,80):i=nearest'"
      " "
      "-frames:v 1 ";
  for (const auto& [options, name] :
       {std::pair{"-pix_fmt rgba", "m.png"},
        {"-pix_fmt ya16be", "m.png"},
        {"-pix_fmt rgba64be", "m.png"},
        {"-vf premultiply=inplace=1 -pix_fmt rgb48be", "m.png"},
        {"-vf 'alphaextract,format=gray16le,lut=min(val\\,1)'", "m.png"},
        {"-pix_fmt rgba", "m.tif"},
        {"-vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse'", "m.png"}}) {
    here.ok(fmt::format("{0}{1} {2}; flowtrack track in.mp4 --mask {2} --overwrite --tracks t.csv",
                        white, options, name));
    EXPECT_THAT(
        here.tracks("t.csv"),
        testing::AllOf(Moves(2, 1), testing::Each(testing::Field(&Row::x, testing::Ge(79.5)))))
        << options;
  }
}

TEST(Track, NamesAColumnOfPointsThatMayBeTheirFrames) {
  const Scratch here;
  here.make_clip("in.mp4");
  const auto warning = [&](std::string_view points) {
    here.write("p.csv", points);
    return here.ok("flowtrack track in.mp4 -q --points p.csv --tracks /dev/null 2>&1");
  };
  EXPECT_THAT(warning("fotograma,x,y,file,size\n5,50,50,f05.png,1.5"),
              testing::HasSubstr("if 'fotograma' or 'file' tells their frames"));
  EXPECT_EQ(warning("x,y,label,size\n50,50,eye,1.5"), "");
  EXPECT_EQ(warning("x,y,frame,area\n50,50,1,7"), "");
}

TEST(Track, ReportsWhatItDidWithFlagsOverConfig) {
  const Scratch here;
  here.make_clip("in.mp4");
  here.write("a.toml", "max_points = 30\nwindow = 9\n");
  EXPECT_THAT(here.sh("flowtrack track in.mp4 --config a.toml --window 15 --backend cpu --tracks "
                      "t.csv --report r.json")
                  .err,
              HasSubstr("20 frames in"));
  const json report = json::parse(here.read("r.json"));
  EXPECT_EQ(report["options"]["max_points"], 30);
  EXPECT_EQ(report["options"]["window"], 15);
  EXPECT_EQ(report["frames"],
            (json{{"read", 20}, {"processed", 20}, {"dropped", 0}, {"damaged", 0}}));
  EXPECT_EQ(report["points"]["rows"], here.tracks("t.csv").size());
  EXPECT_EQ(report["backend"], "cpu");
}

TEST(Track, NeverFallsBackFromWhatWasDemanded) {
  const Scratch here;
  here.make_clip("in.mp4");
  EXPECT_THAT(here.sh("CUDA_VISIBLE_DEVICES= flowtrack track in.mp4 --backend cuda"),
              FailsWith(1, "cannot use CUDA"));
  EXPECT_THAT(here.sh("flowtrack track in.mp4 --backend cpu --decoder nvdec"),
              FailsWith(1, "NVDEC cannot decode"));
  EXPECT_THAT(here.sh("CUDA_VISIBLE_DEVICES= flowtrack track in.mp4").err, HasSubstr("on CPU"));
}

TEST(Bench, GivesSpeedLivePointsAndErrorBesideOpenCv) {
  const json rows =
      json::parse(Scratch{}.ok("flowtrack bench --json --backend cpu --sizes 320x180 --max-points "
                               "100 --seconds 0 --stages tracker,flow"));
  std::vector<std::string> kinds;
  for (const json& row : rows) {
    kinds.push_back(
        fmt::format("{} {}", row["engine"].get<std::string>(), row["preset"].get<std::string>()));
    EXPECT_GT(row["us_per_frame"], 0);
    EXPECT_GT(row["live_points"], 80);
    EXPECT_LT(row["error_px"], 0.6) << row;
  }
  EXPECT_THAT(kinds, testing::ElementsAre("cpu classic", "opencv classic", "cpu accurate",
                                          "opencv accurate", "cpu default", "opencv DIS"));
}

TEST(Bench, NamesEachStagesTimeAndEachRunsOutput) {
  const json rows = json::parse(Scratch{}.ok(
      "flowtrack bench --json --backend cpu --sizes 320x180 --max-points 50 --seconds 0 "
      "--duration 0.2 --preset accurate --no-opencv --stages tracker,end-to-end"));
  const auto parts = [&](int row) {
    std::vector<std::string> names;
    for (const auto& part : rows.at(row)["parts_us"].items()) names.push_back(part.key());
    return names;
  };
  using testing::UnorderedElementsAre;
  EXPECT_THAT(parts(0), UnorderedElementsAre("pyramid", "guide", "flow", "motion", "anchors",
                                             "verdicts", "corners", "table"));
  EXPECT_THAT(parts(2), UnorderedElementsAre("read", "track", "write", "encode"));
  EXPECT_EQ(rows[1]["output"], "tracks");
  EXPECT_EQ(rows[2]["output"], "video");
  EXPECT_EQ(rows[2]["width"], 320);
  EXPECT_LT(rows[1].at("error_px"), 0.3);
}

TEST(Bench, SaysWhatItCannotMeasureAsAsked) {
  const Scratch here;
  EXPECT_THAT(here.sh("flowtrack bench --start 1"), FailsWith(2, "--start"));
  EXPECT_THAT(here.sh("flowtrack bench --max-points 0"), FailsWith(2, "no points"));
  here.make_clip("in.y4m", "-pix_fmt yuv420p");
  EXPECT_THAT(here.sh("truncate -s -100 in.y4m; flowtrack bench in.y4m -q --stages end-to-end"),
              FailsWith(3, "cut off"));
}

TEST(Bench, ScoresBothTrackersAgainstATruth) {
  const Scratch here;
  here.make_clip("in.mp4");
  // Point 7 is labelled rightly from frame 2 on. Point 9 is in plain view, but labelled as hidden.
  std::string truth = "frame,id,x,y,visible\n1,7,,,0\n0,9,40,70,1\n0,5,1,1,0\n";
  for (int frame = 2; frame <= 12; ++frame)
    truth += fmt::format("{},7,{},{},1\n", frame, 50 + 2 * frame, 40 + frame);
  for (int frame = 1; frame <= 5; ++frame) truth += fmt::format("{},9,0,0,0\n", frame);
  here.write("truth.csv", truth);
  const json rows = json::parse(here.ok("flowtrack bench in.mp4 --truth truth.csv --json"));
  EXPECT_EQ(rows.at(1)["engine"], "opencv");
  for (const json& row : rows) {
    EXPECT_EQ(row["points"], 2);
    EXPECT_EQ(row["frames"], 13);
    EXPECT_DOUBLE_EQ(row["average_jaccard"], 10 / 15.0);
    EXPECT_DOUBLE_EQ(row["precision"], 10 / 15.0);
  }
  const std::string bench = "flowtrack bench in.mp4 --truth truth.csv ";
  EXPECT_THAT(here.ok(bench + "--no-opencv --preset classic"),
              testing::EndsWith("10    0.667      0.667"));
  EXPECT_THAT(here.sh(bench + "--start 0.5"), FailsWith(1, "has only 5 frames"));
  EXPECT_THAT(here.sh(bench + "--counts 9"), FailsWith(2, "--counts"));
  EXPECT_THAT(here.sh("echo 3,7,1,1,1 >>truth.csv; " + bench), FailsWith(1, "already has a row"));
}

TEST(Devices, ListsWhatIsThere) {
  EXPECT_THAT(Scratch{}.ok("flowtrack devices"),
              testing::ContainsRegex("CPU.*Decoders.*h264.*Encoders.*libx264.*Cameras"));
}

TEST(Progress, ShowsRateAndTimeLeftWithinTheWidth) {
  EXPECT_EQ(cli::progress_line(0.25, 300, 10, "", 42),
            "█░░░  25%  300 frames  30 fps  0:30 left  ");
  EXPECT_EQ(cli::progress_line({}, 300, 10, "", 12), "300 frames  ");
}

}  // namespace
}  // namespace flowtrack::test
