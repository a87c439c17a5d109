// FFmpeg's NVENC encoder, on the driver in tests/stand_ins.

#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

class Nvenc : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(stand_in("libcuda.so.1"))) GTEST_SKIP() << "built without ffnvcodec's headers";
    here_.make_clip("in.mp4");
  }

  /// Returns the driver's log.
  std::string run(const std::string& command, int code = 0) {
    const Outcome outcome =
        here_.sh(fmt::format("rm -f nvenc.log; LD_LIBRARY_PATH='{}':$LD_LIBRARY_PATH {} "
                             "--overwrite --backend cpu --codec h264_nvenc",
                             stand_in("").string(), command));
    EXPECT_EQ(outcome.code, code) << outcome.err;
    return here_.read("nvenc.log");
  }

  Scratch here_;
};

TEST_F(Nvenc, KeepsEveryFramesTime) {
  here_.make_clip(
      "uneven.mp4",
      fmt::format("-vf 'select=mod(n+1\\,4)*mod(n+1\\,7)' -fps_mode vfr {}", Scratch::kH264), 40);
  for (const std::string input : {"in.mp4", "uneven.mp4"}) {
    for (const std::string output : {"out.mp4", "out.mkv"}) {
      run(fmt::format("flowtrack track {} -o {}", input, output));
      EXPECT_THAT(here_.frame_times(output),
                  testing::Pointwise(testing::DoubleNear(0.001), here_.frame_times(input)))
          << input << " " << output;
    }
  }
}

TEST_F(Nvenc, FollowsTheFlagsForQualitySpeedAndDevice) {
  for (const auto& [flags, session] : {std::pair{"", "gpu 0 p4 quality 23\n"},
                                       {"--quality 0 --speed veryfast", "gpu 0 p4 quality 1\n"},
                                       {"--quality 40 --speed ultrafast", "gpu 0 p1 quality 40\n"},
                                       {"--speed p7 --device 1", "gpu 1 p7 quality 23\n"}})
    EXPECT_EQ(run(fmt::format("flowtrack track in.mp4 {}", flags)), session);
  run("flowtrack track in.mp4 --speed warp", 2);
}

TEST_F(Nvenc, IsTriedAgainAfterASessionLimitButNotOnACardWithoutIt) {
  here_.ok("cp in.mp4 next.mp4");
  const std::string batch = " flowtrack batch in.mp4 next.mp4 --jobs 1 --out-dir out";
  const std::string unsupported_device = "NVENC_FIRST_STATUS=2";
  EXPECT_EQ(run(unsupported_device + batch, 1), "refused\n");
  // Drivers say "out of memory" or "incompatible client key".
  for (const std::string limit : {"NVENC_FIRST_STATUS=10", "NVENC_FIRST_STATUS=21"}) {
    here_.ok("rm -r out");
    EXPECT_EQ(run(limit + batch, 1), "refused\ngpu 0 p4 quality 23\n");
    EXPECT_EQ(here_.frame_times("out/next.mp4.tracked.mp4").size(), 20);
  }
}

}  // namespace
}  // namespace flowtrack::test
