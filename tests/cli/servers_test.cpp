// Cameras and files behind servers that state no length.

#include "core/text.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

const std::string kH264 = Scratch::kH264;

class Served : public testing::Test {
 protected:
  /// `how` is for clip_server.py, whose lines go to the file `served`.
  Outcome track(const std::string& how, const std::string& flags = "") {
    return here_.sh(fmt::format(
        R"({} rm -f served; /usr/bin/python3 {} {} >served & trap "kill $! 2>/dev/null" EXIT
      await 'test -s served'
      flowtrack track $(head -1 served) -q --overwrite --max-points 20 --tracks t.csv {})",
        kAwait, FLOWTRACK_TESTS_DIR "/support/clip_server.py", how, flags));
  }

  Scratch here_;
};

TEST_F(Served, AFileIsReadWholeAndOnce) {
  for (const std::string name : {"in.ts", "in.mkv", "in.h264"}) {
    here_.make_clip(name, kH264, 90);
    for (const std::string way : {"chunked ", "closing "}) {
      const Outcome outcome = track(way + name, "-o out.mp4");
      EXPECT_EQ(outcome.code, 0) << way << name << outcome.err;
      EXPECT_EQ(times_of(here_.tracks("t.csv")).size(), 90) << way << name;
    }
  }
}

TEST_F(Served, AFileThatNeedsSeekingIsReadWholeOrIsDamaged) {
  here_.make_clip("in.gif", "", 40);
  const int code = track("closing in.gif").code;
  EXPECT_EQ(code, times_of(here_.tracks("t.csv")).size() == 40 ? 0 : 3);
}

TEST_F(Served, AFileThatComesAtItsOwnPaceIsNotReplayed) {
  here_.make_clip("in.ts", kH264, 90);
  const Outcome outcome = track("closing in.ts 30");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(here_.tracks("t.csv").back().frame, 89);
}

TEST_F(Served, ACameraWithoutTimestampsIsTimedByArrival) {
  here_.make_clip("in.mjpeg", "-q:v 2", 40);
  here_.make_clip("in.h264", kH264, 40);
  for (const char* how : {"multipart in.mjpeg 10", "closing in.h264 10"}) {
    track(how, "--reconnect 0");
    const Row last = here_.tracks("t.csv").back();
    EXPECT_NEAR(last.frame / last.time, 10, 1.5) << how;
  }
}

TEST_F(Served, AStallStaysInTimeInFull) {
  here_.make_clip("in.ts", kH264, 90);
  track("stalling in.ts 30", "--timeout 2 --reconnect 1");
  const std::vector<std::string> connected = split(here_.read("served"), '\n');
  EXPECT_NEAR(here_.tracks("t.csv").back().time,
              std::stod(connected.at(2)) - std::stod(connected.at(1)) + 3, 0.6);
}

TEST_F(Served, AStreamWhoseSoundNeverComesIsTrackedLikeAnyOther) {
  here_.make_clip("in.ts", "-f lavfi -i sine=d=6 -c:a aac -bsf:a noise=drop=1 " + kH264, 180);
  const Outcome outcome = track("closing in.ts 30", "--timeout 1 --duration 3");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(here_.tracks("t.csv").back().frame, 89);
}

}  // namespace
}  // namespace flowtrack::test
