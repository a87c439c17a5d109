#include "support/backends.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::HasSubstr;

class GpuDecoding : public testing::Test {
 protected:
  void SetUp() override { FT_NEEDS_GPU(); }

  /// Expects software decoding's tracks and exit code, and returns the report.
  std::string expect_same(const std::string& input, const std::string& flags) {
    const std::string command =
        "flowtrack track --overwrite --backend cuda --threads 1 --report r.json " + input;
    const Outcome software = here_.sh(command + " --decoder software --tracks a.csv");
    const Outcome other = here_.sh(command + " --tracks b.csv " + flags);
    EXPECT_EQ(other.code, software.code) << input << other.err;
    EXPECT_THAT(here_.tracks("b.csv"), testing::Not(testing::IsEmpty()));
    EXPECT_TRUE(here_.read("a.csv") == here_.read("b.csv")) << input << " " << flags;
    return here_.read("r.json");
  }

  const std::string h264_ = Scratch::kH264;
  const cv::Size hd_{1280, 720};
  Scratch here_;
};

TEST_F(GpuDecoding, GivesSoftwaresTracksOnOneSessionOrMany) {
  for (const auto& [name, options] : std::map<std::string, std::string>{
           {"refs.mp4", h264_ + " -g 31 -refs 16 -bf 3"},
           {"open.mkv", h264_ + " -x264-params keyint=35:open-gop=1"},
           {"a.ts", h264_ + " -g 30"},
           {"hevc.mp4",
            "-c:v libx265 -preset ultrafast -x265-params keyint=32:open-gop=0:log-level=none "
            "-pix_fmt yuv420p"},
           {"deep.mkv",
            "-c:v libx265 -preset ultrafast -x265-params keyint=32:log-level=none -pix_fmt "
            "yuv420p10le"},
           {"vp9.webm", "-c:v libvpx-vp9 -deadline realtime -g 32 -pix_fmt yuv420p"}}) {
    here_.make_clip(name, options, 150, {330, 250});
    EXPECT_THAT(expect_same(name, "--decoder nvdec --decode-sessions 4 --decode-memory 20"),
                HasSubstr("NVDEC, 4 sessions"));
  }
  expect_same("a.ts", "--decoder nvdec -o out.mp4");
  EXPECT_EQ(here_.frame_times("out.mp4").size(), 150);
  expect_same("- < <(cat a.ts)", "--decoder nvdec");
  here_.ok("ffmpeg -v error -ss 0.5 -i refs.mp4 -c copy -metadata:s:v rotate=90 edited.mp4");
  expect_same("edited.mp4 --start 0.4 --duration 1", "--decoder nvdec");
}

TEST_F(GpuDecoding, ServesPortraitDeepAndInterlacedFiles) {
  here_.make_clip("dim.mp4",
                  "-vf 'format=yuv420p10le,fade=in:0:200' -c:v libx265 -preset ultrafast "
                  "-x265-params keyint=32:log-level=none",
                  70, hd_);
  here_.make_clip("fields.mp4", h264_ + " -g 31 -flags +ildct+ilme -top 1", 70, hd_);
  // The headers of the second say that the top field comes first.
  const std::string bottom_first = h264_ + " -vf interlace=scan=bff -r 15 -flags +ildct+ilme";
  here_.make_clip("bottom.mp4", bottom_first + " -x264-params bff=1", 140, hd_);
  here_.make_clip("belied.mp4", bottom_first, 140, hd_);
  here_.ok(
      "for name in dim fields; do ffmpeg -v error -i $name.mp4 -c copy -metadata:s:v rotate=90 "
      "turned-$name.mp4; done");
  for (const std::string name : {"dim.mp4", "fields.mp4", "bottom.mp4", "belied.mp4",
                                 "turned-dim.mp4", "turned-fields.mp4"}) {
    EXPECT_THAT(expect_same(name, ""), testing::Not(HasSubstr("software")));
    expect_same(name + " --channel red --duration 0.3", "--decoder nvdec");
  }
}

TEST_F(GpuDecoding, SeeksToAFarStart) {
  for (const std::string gops : {"open-gop=0", "open-gop=1"}) {
    here_.make_clip("lap.mp4", h264_ + " -x264-params keyint=40:" + gops, 100, hd_);
    here_.ok("ffmpeg -v error -y -stream_loop 11 -i lap.mp4 -c copy in.mkv");
    EXPECT_THAT(expect_same("in.mkv --start 35.5 --duration 3", ""), HasSubstr("NVDEC")) << gops;
  }
}

TEST_F(GpuDecoding, LeavesToSoftwareWhatTheCardRefuses) {
  here_.make_clip("wide.mp4", h264_, 3, {5760, 240});
  EXPECT_THAT(expect_same("wide.mp4", ""), HasSubstr("not 5760x240"));
  EXPECT_THAT(here_.sh("flowtrack track wide.mp4 --decoder nvdec"),
              FailsWith(1, "NVDEC cannot decode"));
  here_.make_clip("full.mp4", h264_ + " -pix_fmt yuv444p", 3, hd_);
  EXPECT_THAT(expect_same("full.mp4", ""), HasSubstr("software, because"));
}

TEST_F(GpuDecoding, NoticesDamageAndGoesOnInSoftware) {
  here_.make_clip("in.mp4", h264_ + " -g 1", 100, hd_);
  EXPECT_THAT(expect_same("in.mp4", ""), HasSubstr("NVDEC"));
  std::string file = here_.read("in.mp4");
  for (std::size_t i = 0; i < 2000; ++i)
    file[file.size() * 101 / 200 + i] = static_cast<char>(i * i * 31 % 251);
  here_.write("in.mp4", file);
  const Outcome outcome = here_.sh("flowtrack track in.mp4 --threads 1 --tracks c.csv");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("going on in software"));
  EXPECT_EQ(times_of(here_.tracks("c.csv")).size(), 100);
}

TEST_F(GpuDecoding, LeavesVp9ToSoftwareWhichSeesItsDamage) {
  here_.make_clip("in.webm",
                  "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 30 -pix_fmt yuv420p "
                  "-bsf:v 'noise=amount=eq(n\\,40)'",
                  70, hd_);
  const std::string report = expect_same("in.webm", "");
  EXPECT_THAT(report, HasSubstr("NVDEC would not notice damage in vp9"));
  EXPECT_THAT(report, HasSubstr("\"outcome\": \"damaged\""));
}

}  // namespace
}  // namespace flowtrack::test
