#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

const std::string kH264 = Scratch::kH264;
/// Silence, then a tone from half a second on.
const std::string kTone = "-f lavfi -i 'aevalsrc=sin(2765*t)*gte(t\\,0.5):s=44100:d=1' ";

class VideoOutput : public testing::Test {
 protected:
  void draw(const std::string& arguments) {
    here_.ok("flowtrack track -q --overwrite --max-points 0 " + arguments);
  }

  double onset(const std::string& name, int track) {
    return std::stod(
        here_.ok(fmt::format("ffmpeg -i {} -map 0:a:{} -af silencedetect=n=0.1:d=0.05 -f null - "
                             "2>&1 | grep -oP 'silence_end: \\K[0-9.]+' | head -1",
                             name, track)));
  }

  Scratch here_;
};

TEST_F(VideoOutput, ByDefaultPlaysInABrowser) {
  here_.make_clip("clip.mov", "-vf setsar=4/3 -c:v png", 10, {161, 121});
  draw("clip.mov");
  EXPECT_EQ(here_.probe("clip.tracked.mp4",
                        "stream=codec_name,width,height,sample_aspect_ratio,pix_fmt,duration"),
            "h264 162 122 4:3 yuv420p 0.333333");
  const std::string file = here_.read("clip.tracked.mp4");
  EXPECT_LT(file.find("moov"), file.find("mdat"));
}

TEST_F(VideoOutput, KeepsColoursAndTheirTags) {
  for (const char* coding :
       {"bt709:out_range=pc -colorspace bt709 -color_range pc -pix_fmt yuv444p",
        "bt601 -colorspace smpte170m -pix_fmt yuv420p",
        "bt2020 -colorspace bt2020nc -color_primaries bt2020 -color_trc arib-std-b67 -pix_fmt "
        "yuv420p10le"}) {
    here_.ok(
        fmt::format("ffmpeg -v error -y -f lavfi -i color=0x20C040:s=64x64:d=0.1,format=rgb24 -vf "
                    "scale=out_color_matrix={} -c:v ffv1 in.mkv",
                    coding));
    draw("in.mkv -o out.mp4");
    const std::string tags = "stream=color_space,color_primaries,color_transfer";
    EXPECT_EQ(here_.probe("out.mp4", tags), here_.probe("in.mkv", tags));
    EXPECT_LT(cv::norm(here_.first_pixel("out.mp4") - cv::Vec3i{0x20, 0xC0, 0x40}), 6) << coding;
  }
}

TEST_F(VideoOutput, KeepsEveryAudioTrackInStepInAnyContainer) {
  here_.make_clip(
      "in.mkv",
      kTone + "-map 0 -map 1 -map 1 -c:a:0 aac -c:a:1 pcm_s24le -metadata:s:a:1 language=fra " +
          kH264,
      30);
  for (const std::string name : {"out.mp4", "out.mkv", "out.mov", "out.webm"}) {
    draw("in.mkv -o " + name);
    EXPECT_EQ(here_.frame_times(name).size(), 30);
    for (const int track : {0, 1})
      EXPECT_NEAR(onset(name, track) - here_.frame_times(name)[0],
                  onset("in.mkv", track) - here_.frame_times("in.mkv")[0], 0.03)
          << name;
  }
  EXPECT_EQ(here_.ok("ffprobe -v error -select_streams a -show_entries "
                     "stream=codec_name:stream_tags=language -of csv=p=0 out.mp4 | xargs"),
            "aac,und aac,fra");
}

TEST_F(VideoOutput, KeepsLateSoundInStepInAviToo) {
  here_.make_clip("in.mkv", "-itsoffset 0.25 " + kTone + kH264, 40);
  draw("in.mkv -o out.avi");
  EXPECT_NEAR(onset("out.avi", 0) - here_.frame_times("out.avi")[0], 0.75, 0.05);
}

TEST_F(VideoOutput, KeepsSoundWhosePacketsAreShorterThanATickOfTheClock) {
  here_.make_clip("in.mkv", kTone + "-ar 48000 -ac 2 -c:a truehd -strict experimental " + kH264,
                  30);
  draw("in.mkv -o out.mp4");
  EXPECT_NEAR(onset("out.mp4", 0), 0.5, 0.02);
}

TEST_F(VideoOutput, RecordsTheSoundOfALiveTransportStream) {
  here_.make_clip("in.ts", kTone + "-c:a aac " + kH264, 30);
  draw("in.ts --realtime -o out.mp4");
  EXPECT_NEAR(onset("out.mp4", 0) - here_.frame_times("out.mp4")[0], 0.5, 0.1);
}

TEST_F(VideoOutput, RecordsLiveWithoutWaitingForSound) {
  here_.make_clip("in.mkv", kTone + "-c:a ac3 -bsf:a noise=drop=1 " + kH264, 30);
  draw("in.mkv --realtime -o out.mp4");
  EXPECT_FALSE(here_.frame_times("out.mp4").empty());
}

TEST_F(VideoOutput, OutlastsDamagedSoundAndReportsIt) {
  for (const auto& [codec, name] : {std::pair{"aac", "in.ts"},
                                    {"ac3", "in.ts"},
                                    {"eac3", "in.ts"},
                                    {"aac", "in.mp4"},
                                    {"mp3", "in.mkv"},
                                    {"flac", "in.mkv"}}) {
    here_.make_clip("whole.mkv", fmt::format("{}-c:a {} {}", kTone, codec, kH264), 30);
    draw("whole.mkv --start 0.6 -o out.mp4");
    here_.ok(fmt::format(
        "ffmpeg -v error -y -i whole.mkv -c copy -bsf:a 'noise=amount=between(n\\,2\\,3)' {}",
        name));
    EXPECT_THAT(here_.sh(fmt::format("flowtrack track -q --overwrite {} -o out.mp4", name)),
                FailsWith(3, "damaged"))
        << codec;
    EXPECT_EQ(here_.frame_times("out.mp4").size(), 30) << codec;
    EXPECT_NEAR(onset("out.mp4", 0) - here_.frame_times("out.mp4")[0], 0.5, 0.06) << codec;
  }
}

TEST_F(VideoOutput, KeepsSoundWhoseFormatChanges) {
  here_.make_clip("a.ts", "-f lavfi -i anullsrc=d=1 -c:a aac " + kH264, 30);
  here_.make_clip("b.ts", kTone + "-c:a aac -ar 22050 -output_ts_offset 1.1 " + kH264, 30);
  here_.ok("cat a.ts b.ts > in.ts");
  here_.sh("flowtrack track -q in.ts -o out.mp4");
  EXPECT_EQ(here_.ok("ffmpeg -v error -i out.mp4 -f null - 2>&1"), "");
  // The demuxer goes on timing packets by the first rate.
  EXPECT_NEAR(onset("out.mp4", 0) - here_.frame_times("out.mp4").at(30), 0.5, 0.08);
}

TEST_F(VideoOutput, CutsTheSoundWithThePicture) {
  here_.make_clip("in.mp4", kTone + kH264, 30);
  draw("in.mp4 -o out.mp4 --start 0.3 --duration 0.4");
  EXPECT_NEAR(onset("out.mp4", 0), 0.2, 0.03);
  EXPECT_NEAR(std::stod(here_.probe("out.mp4", "format=duration")), 0.4, 0.06);
}

TEST_F(VideoOutput, FollowsTheCodecAndQualityFlags) {
  here_.make_clip("in.mp4");
  draw("in.mp4 -o a.mp4 --codec hevc");
  EXPECT_EQ(here_.probe("a.mp4", "stream=codec_name"), "hevc");
  draw("in.mp4 -o fine.avi --quality 10");
  draw("in.mp4 -o coarse.avi --quality 40");
  EXPECT_GT(here_.read("fine.avi").size(), 2 * here_.read("coarse.avi").size());
  EXPECT_THAT(here_.sh("flowtrack track -q in.mp4 -o b.mp4 --codec abacus"),
              FailsWith(2, "abacus"));
  EXPECT_THAT(here_.sh("flowtrack track -q in.mp4 -o b.csv"), FailsWith(2, "b.csv"));
}

TEST_F(VideoOutput, TakesX264sSpeedsWithEveryEncoderThatHasAny) {
  here_.make_clip("in.mp4");
  draw("in.mp4 -o usual.ivf --codec vp9");
  draw("in.mp4 -o named.ivf --codec vp9 --speed veryfast");
  draw("in.mp4 -o slow.ivf --codec vp9 --speed slow");
  EXPECT_TRUE(here_.read("named.ivf") == here_.read("usual.ivf"));
  EXPECT_FALSE(here_.read("slow.ivf") == here_.read("usual.ivf"));
  EXPECT_THAT(here_.sh("flowtrack track -q in.mp4 -o a.gif --speed slow"),
              FailsWith(2, "gif has no --speed"));
}

TEST_F(VideoOutput, KeepsThePaceOfFramesThatAreCloserThanTheContainersTicks) {
  here_.make_clip("in.y4m", "-pix_fmt yuv420p", 80);
  here_.ok("ffmpeg -v error -r 4000 -i in.y4m -frames:v 80 fast.y4m");
  draw("fast.y4m -o out.mkv");
  EXPECT_NEAR(here_.frame_times("out.mkv").back(), 0.02, 0.003);
}

TEST_F(VideoOutput, CanGoDownAPipe) {
  here_.make_clip("in.mp4");
  here_.ok("flowtrack track in.mp4 -o - | cat > out.mp4");
  EXPECT_EQ(here_.frame_times("out.mp4").size(), 20);
}

}  // namespace
}  // namespace flowtrack::test
