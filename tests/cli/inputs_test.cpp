// Videos as people have them. Each shows the scene that moves (2, 1) a frame when upright.

#include "flowtrack/video_reader.hpp"
#include "support/scenes.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

const std::string kH264 = Scratch::kH264;

std::vector<double> even_times(int frames) {
  std::vector<double> times(frames);
  for (int frame = 0; frame < frames; ++frame) times[frame] = frame / 30.0;
  return times;
}

class Inputs : public testing::Test {
 protected:
  /// Tracks `input` to out.mp4 and out.csv, which must have these times.
  std::vector<Row> track(const std::string& input,
                         const std::vector<double>& times = even_times(20)) {
    here_.ok("flowtrack track -q --overwrite --max-points 40 -o out.mp4 --tracks out.csv " + input);
    auto rows = here_.tracks("out.csv");
    EXPECT_THAT(times_of(rows), Pointwise(DoubleNear(0.0011), times)) << input;
    EXPECT_THAT(here_.frame_times("out.mp4"), Pointwise(DoubleNear(0.0011), times)) << input;
    return rows;
  }

  Scratch here_;
};

TEST_F(Inputs, OfAnyContainerCodecAndPixelFormat) {
  for (const auto& [name, options] : std::map<std::string, std::string>{
           {"a.ts", kH264 + " -output_ts_offset 95442"},
           {"a.h264", kH264},
           {"a.avi", "-c:v mpeg4 -q:v 2 -bf 2"},
           {"b.avi", "-c:v mjpeg -q:v 2"},
           {"a.mov", "-c:v prores -pix_fmt yuv422p10le"},
           {"a.mkv", "-c:v ffv1 -pix_fmt gbrp12le"},
           {"a.nut", "-c:v rawvideo -pix_fmt uyvy422"},
           {"b.nut", "-c:v rawvideo -pix_fmt nv12"},
           {"b.mov", "-c:v png -pix_fmt pal8"},
           {"a.webm", "-c:v libvpx-vp9 -crf 10 -pix_fmt yuva420p"}}) {
    here_.make_clip(name, options);
    EXPECT_THAT(track(name), Moves(2, 1)) << name;
  }
}

TEST_F(Inputs, GiveTheSameTracksDrawnOrNotAndOnAnyThreads) {
  for (const auto& [name, options] : std::map<std::string, std::string>{
           {"a.avi", "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p"},
           {"%d.jpg", "-q:v 2 -pix_fmt yuvj444p"},
           {"%d.png", ""},
           {"g%d.png", "-pix_fmt gray"},
           {"w%d.png", "-pix_fmt gray16be"},
           {"%d.tif", ""},
           {"a.mov", "-c:v prores -pix_fmt yuv422p10le"},
           {"a.mkv", "-c:v ffv1 -pix_fmt gray12le"},
           {"b.mkv", "-c:v ffv1 -pix_fmt gray16le"},
           {"c.mkv", "-c:v ffv1 -pix_fmt yuv411p"},
           {"a.ts", "-c:v mpeg2video -q:v 2 -pix_fmt yuv422p -flags +ilme+ildct -top 1"}}) {
    here_.make_clip(name, options, 14);
    const std::string command = "flowtrack track -q --max-points 40 --tracks - " + name;
    EXPECT_TRUE(here_.ok(command + " --threads 3") ==
                here_.ok(command + " --threads 1 -o /dev/null"))
        << name;
  }
}

TEST_F(Inputs, OfMjpegWithDamageOrBorrowedTablesAreTheSameOnAnyThreads) {
  here_.make_clip("%02d.jpg", "-qmin 2 -qmax 20 -b:v 100k", 30);
  std::string stream;
  for (int number = 1; number <= 30; ++number) {
    std::string image = here_.read(fmt::format("{:02}.jpg", number));
    if (number % 4 != 1) image.erase(image.find("\xFF\xDB"), 69);
    if (number == 25) image.replace(image.size() / 2, 200, 200, '\xFF');
    stream += image;
  }
  here_.write("a.mjpeg", stream);
  const std::string command = "flowtrack track -q --max-points 40 --tracks - a.mjpeg --threads ";
  const Outcome alone = here_.sh(command + "1");
  EXPECT_EQ(alone.code, 3);
  for (const char* others : {"1 -o /dev/null", "3", "8"})
    EXPECT_TRUE(here_.sh(command + others).out == alone.out) << others;
  EXPECT_EQ(here_.sh(command + "8 --duration 0.5").code, 0);
}

TEST_F(Inputs, AreTurnedAndMirroredUpright) {
  for (const auto& [stored, matrix] :
       std::map<std::string, std::array<int, 4>>{{"transpose=cclock", {0, 1, -1, 0}},
                                                 {"transpose=clock", {0, -1, 1, 0}},
                                                 {"hflip,vflip", {-1, 0, 0, -1}},
                                                 {"hflip", {-1, 0, 0, 1}},
                                                 {"vflip", {1, 0, 0, -1}},
                                                 {"transpose=cclock_flip", {0, 1, 1, 0}}}) {
    here_.make_clip("in.mp4", fmt::format("-vf {} {}", stored, kH264));
    std::string file = here_.read("in.mp4");
    for (int i = 0; i < 4; ++i) {  // big-endian 16.16, in the track header
      const std::size_t at = file.rfind("tkhd") + 44 + std::array{0, 4, 12, 16}[i];
      file[at] = static_cast<char>(matrix[i] >> 8);
      file[at + 1] = static_cast<char>(matrix[i]);
    }
    here_.write("in.mp4", file);
    EXPECT_THAT(track("in.mp4"), Moves(2, 1)) << stored;
    EXPECT_EQ(here_.probe("out.mp4", "stream=width,height:stream_side_data=rotation"), "160 120");
  }
}

TEST_F(Inputs, AreDeinterlaced) {
  here_.make_clip("in.ts",
                  "-vf interlace=lowpass=0,setpts=N/30/TB -r 30 -frames:v 20 -c:v mpeg2video -q:v "
                  "2 -flags +ilme+ildct",
                  40);
  EXPECT_THAT(track("in.ts"), Moves(4, 2));
  EXPECT_EQ(here_.ok("ffmpeg -i out.mp4 -vf idet -f null - 2>&1 | grep -o 'Multi frame detection: "
                     "TFF: *[0-9]*' | tail -1 | grep -o '[0-9]*$'"),
            "0");
}

TEST_F(Inputs, AreTheirFirstFieldWhateverTheHeaderSays) {
  here_.make_clip("whole.mkv", kH264 + " -g 1", 4);
  here_.make_clip("bottom.mp4",
                  kH264 + " -vf interlace=scan=bff:lowpass=0 -r 15 -flags +ildct+ilme", 4);
  here_.ok("ffmpeg -v error -i whole.mkv -c copy -field_order tt mislabelled.mkv");
  const auto frames_of = [&](const char* name) {
    std::vector<cv::Mat> frames;
    for (const Frame& frame : VideoReader{here_ / name}) frames.push_back(as_mat(frame).clone());
    return frames;
  };
  const std::vector<cv::Mat> whole = frames_of("whole.mkv");
  const cv::Mat second = frames_of("bottom.mp4").at(1);
  EXPECT_LT(2 * cv::norm(second, whole.at(2)), cv::norm(second, whole.at(3)));
  EXPECT_EQ(cv::norm(frames_of("mislabelled.mkv").at(2), whole.at(2)), 0);
}

TEST_F(Inputs, KeepAllTheirLinesWhereInterlacedPicturesStandStill) {
  here_.make_clip("whole.y4m", "-vf loop=3:1 -pix_fmt yuv420p", 1);
  here_.ok("ffmpeg -v error -i whole.y4m -vf setfield=bff -field_order bb fields.y4m");
  VideoReader whole{here_ / "whole.y4m"};
  VideoReader fields{here_ / "fields.y4m"};
  // The first frame has none before it to show that nothing moves.
  EXPECT_GT(cv::norm(as_mat(*whole.next()), as_mat(*fields.next())), 0);
  EXPECT_EQ(cv::norm(as_mat(*whole.next()), as_mat(*fields.next())), 0);
}

TEST_F(Inputs, KeepUnevenTimes) {
  here_.make_clip(
      "in.mkv",
      "-vf 'settb=1/1000,setpts=N*N*10+N*20' -fps_mode passthrough -enc_time_base 1:1000 " + kH264,
      5);
  track("in.mkv", {0, 0.03, 0.08, 0.15, 0.24});
}

TEST_F(Inputs, WithRoundedTimesGiveSteadyVelocities) {
  here_.make_clip("in.mkv", "-vf settb=1/240,setpts=N -r 240 -frames:v 40 " + kH264, 40);
  here_.ok("for to in in.mp4 in.flv in.ts; do ffmpeg -v error -i in.mkv -c copy $to; done");
  for (const std::string name : {"in.mkv", "in.mp4", "in.flv", "in.ts"}) {
    here_.ok("flowtrack track --overwrite --tracks t.csv " + name);
    const std::vector<double> times = times_of(here_.tracks("t.csv"));
    ASSERT_EQ(times.size(), 40);
    for (std::size_t i = 1; i < times.size(); ++i)
      ASSERT_NEAR(240 * (times[i] - times[i - 1]), 1, 0.01) << name << " " << i;
  }
}

/// Moves the times in the header of a transport stream's tenth video packet, which no muxer would.
std::string with_wild_stamp(std::string file, int megaticks, bool dts_too) {
  std::size_t at = 0;
  for (int packet = 0; packet < 10; ++packet)
    at = file.find(std::string_view{"\0\0\1\xE0", 4}, at + 1);
  const bool has_dts = (file[at + 7] & 0x40) != 0;
  for (const std::size_t stamp : {at + 9, at + 14}) {
    file[stamp + 1] = static_cast<char>(file[stamp + 1] + megaticks / 4);
    if (!dts_too || !has_dts) break;
  }
  return file;
}

TEST_F(Inputs, WithAWildTimestampKeepAllOtherTimes) {
  for (const char* reordering : {" -bf 0", " -bf 2"}) {
    here_.make_clip("whole.ts", kH264 + reordering + " -output_ts_offset 500");
    for (const auto& [megaticks, dts_too] :
         {std::pair{4, false}, {4, true}, {-4, true}, {400, true}}) {
      SCOPED_TRACE(fmt::format("{} {} {}", reordering, megaticks, dts_too));
      here_.write("in.ts", with_wild_stamp(here_.read("whole.ts"), megaticks, dts_too));
      track("in.ts");
    }
    for (const char* seconds : {"10", "-0.2"}) {
      here_.ok(
          fmt::format("ffmpeg -v fatal -y -i whole.ts -c copy -bsf:v "
                      "'setts=pts=PTS+eq(N\\,9)*{}/TB:dts=DTS' in.mp4",
                      seconds));
      track("in.mp4");
    }
  }
}

TEST_F(Inputs, TakeTheirClockFromFpsWhileTheVideoKeepsItsPace) {
  here_.make_clip("in.mp4", kH264, 30);
  here_.ok(
      "flowtrack track in.mp4 --fps 240000/1001 --start 0.1 --duration 0.5 --tracks t.csv -o "
      "out.mp4");
  const std::vector<Row> rows = here_.tracks("t.csv");
  EXPECT_NEAR(rows.back().time, 14 * 1001 / 240000.0, 1e-6);
  EXPECT_NEAR(std::ranges::find(rows, 14, &Row::frame)->vx, 479.5, 25);
  EXPECT_THAT(here_.frame_times("out.mp4"), Pointwise(DoubleNear(1e-4), even_times(15)));
  EXPECT_THAT(here_.sh("flowtrack track in.mp4 --fps 30/0"), FailsWith(2, "30000/1001"));
}

TEST_F(Inputs, ThatWereJoinedGoOnInTimeAndInTheFirstSize) {
  here_.make_clip("a.ts", kH264);
  here_.make_clip("b.ts", "-vf scale=320:240 " + kH264);
  here_.ok("cat a.ts b.ts > in.ts; flowtrack track in.ts --tracks out.csv || test $? = 3");
  EXPECT_THAT(times_of(here_.tracks("out.csv")), Pointwise(DoubleNear(0.0011), even_times(40)));
  EXPECT_THAT(here_.tracks("out.csv"), Moves(2, 1));
}

TEST_F(Inputs, HideWhatAnEditListHidesAndSkipCoverArt) {
  here_.make_clip("whole.mp4", kH264, 30);
  here_.ok(
      "ffmpeg -v error -ss 0.33 -i whole.mp4 -f lavfi -i color=s=400x400:r=1:d=1 -map 1 -map 0 "
      "-c:v:0 mjpeg -c:v:1 copy -disposition:v:0 attached_pic in.mp4");
  EXPECT_THAT(track("in.mp4"), Moves(2, 1));
}

TEST_F(Inputs, OfDimSixteenBitsTrackWellAndCanBeWatched) {
  here_.make_clip("in.mkv", "-vf 'format=gray16le,geq=lum=900+p(X\\,Y)/200:i=nearest' -c:v ffv1");
  EXPECT_THAT(track("in.mkv"), Moves(2, 1));
  here_.ok("ffmpeg -v error -i out.mp4 -frames:v 1 -pix_fmt gray -f rawvideo out.raw");
  std::string pixels = here_.read("out.raw");
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(cv::Mat{120, 160, CV_8U, pixels.data()}, mean, deviation);
  EXPECT_GT(deviation[0], 20);
}

TEST_F(Inputs, CanBeImagesInNaturalOrder) {
  here_.ok("mkdir shots; echo notes > shots/notes.txt; echo junk > shots/._f1.png");
  here_.make_clip("shots/f%d.png", "-start_number 95");
  EXPECT_THAT(track("shots"), Moves(2, 1));
  EXPECT_THAT(track("shots/f%d.png"), Moves(2, 1));
  track("shots --fps 2 --duration 1.5", {0, 0.5, 1});
}

TEST_F(Inputs, InAFolderAreNotTheMaskThatLiesAmongThem) {
  here_.ok(
      "mkdir shots; ffmpeg -v error -f lavfi -i color=white:s=160x120 -frames:v 1 shots/area1.png");
  here_.make_clip("shots/f%d.png", "");
  track("shots --mask ./shots/area1.png");
  here_.ok("mv shots/area1.png shots/area.png");
  track("shots");
}

TEST_F(Inputs, CanHaveAnyNameOrComeThroughAPipe) {
  here_.make_clip("in.mkv");
  for (const char* name : {"demo", "'12:30 50%d é.mkv'", "'http:x.mkv'"}) {
    here_.ok(fmt::format("cp in.mkv {}", name));
    EXPECT_THAT(track(name), Moves(2, 1));
  }
  here_.ok("cp in.mkv ./-x.mkv");
  EXPECT_THAT(track("-- -x.mkv"), Moves(2, 1));
  EXPECT_THAT(track("- < <(cat in.mkv)"), Moves(2, 1));
}

TEST_F(Inputs, StartAndEndOnTheExactFrame) {
  // The seeks land on the first keyframe, which has been read already, and on a later one.
  here_.make_clip("in.mp4", kH264 + " -g 100 -sc_threshold 0", 200);
  for (const int first : {1, 10, 130, 183}) {
    track(fmt::format("in.mp4 --start {:.4f} --duration 0.2", first / 30.0), even_times(6));
    here_.ok(
        fmt::format("ffmpeg -v error -y -i in.mp4 -vf "
                    "trim=start_frame={}:end_frame={},setpts=PTS-STARTPTS cut.y4m; "
                    "flowtrack track cut.y4m --max-points 40 --tracks - | cmp - out.csv",
                    first, first + 6));
  }
}

TEST_F(Inputs, ThatMisstateTheirLengthAreWhole) {
  here_.make_clip("in.mp4");
  here_.ok(
      "ffmpeg -v error -i in.mp4 -q:v 2 -f avi - > piped.avi; ffmpeg -v error -itsscale 30 -i "
      "in.mp4 -c copy slow.flv");
  EXPECT_THAT(track("piped.avi"), Moves(2, 1));
  here_.ok("flowtrack track slow.flv --tracks /dev/null");
}

TEST_F(Inputs, WithNothingToTrackAreNoError) {
  here_.make_clip("in.mp4", "-vf drawbox=c=black:t=fill " + kH264);
  EXPECT_EQ(here_.ok("flowtrack track in.mp4 --tracks -"), "frame,time,id,x,y,vx,vy,quality");
}

}  // namespace
}  // namespace flowtrack::test
