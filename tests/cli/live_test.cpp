#include <nlohmann/json.hpp>
#include <numeric>

#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Bash that starts a real RTSP server as $server, and flowtrack on it as $program.
std::string watch_stream(const std::string& flags) {
  return fmt::format(R"({0} set -m; trap 'kill -9 $server $program 2>/dev/null' EXIT
    serve() {{ rm -f port; /usr/bin/python3 {1} $1 >port & server=$!; await 'test -s port'; }}
    serve; port=$(<port)
    flowtrack track rtsp://me:hunter2@127.0.0.1:$port/live -v --max-points 20 --tracks - -o out.mp4 --report r.json {2} >t.csv 2>log & program=$!
    await 'grep -q ^20, t.csv'
  )",
                     kAwait, FLOWTRACK_TESTS_DIR "/support/rtsp_server.py", flags);
}

TEST(Stream, IsPickedUpAgainWithTheGapKeptInTime) {
  const Scratch here;
  const Outcome outcome = here.sh(watch_stream("--preset classic --events e.csv") + R"(
    kill -9 $server; await 'grep -q "was lost" log'; sleep 1; serve $port; await 'grep -q "is back" log'; sleep 1
    kill -9 $server; await 'test $(grep -c "was lost" log) = 2'; kill -INT $program; wait $program)");
  ASSERT_EQ(outcome.code, 130) << here.read("log");
  EXPECT_EQ(nlohmann::json::parse(here.read("r.json"))["gaps"], 1);
  std::vector<double> times = here.frame_times("out.mp4");
  EXPECT_THAT(times,
              testing::Pointwise(testing::DoubleNear(0.002), times_of(here.tracks("t.csv"))));
  std::adjacent_difference(times.begin(), times.end(), times.begin());
  EXPECT_GT(std::ranges::max(times), 1);
  EXPECT_THAT(here.read("e.csv"), HasSubstr("cut"));
  EXPECT_THAT(here.read("log") + here.read("r.json") + here.read("out.mp4"),
              Not(HasSubstr("hunter2")));
}

TEST(Stream, ThatFallsSilentForGoodIsThreeAndPlays) {
  const Scratch here;
  EXPECT_EQ(
      here.sh(watch_stream("--timeout 2 --reconnect 1") + "kill -STOP $server; wait $program").code,
      3)
      << here.read("log");
  EXPECT_GT(here.frame_times("out.mp4").size(), 5);
}

TEST(Stream, ThatIsAFileOnAServerIsReadWholeAndOnce) {
  const Scratch here;
  here.make_clip("in.ts");
  here.ok(fmt::format(
      R"sh({} /usr/bin/python3 -u -m http.server --bind 127.0.0.1 0 >log & trap "kill $!" EXIT
    await 'grep -q port log'
    flowtrack track http://127.0.0.1:$(grep -oP 'port \K[0-9]+' log)/in.ts --tracks t.csv)sh",
      kAwait));
  EXPECT_EQ(times_of(here.tracks("t.csv")).size(), 20);
}

TEST(Recording, ThatIsKilledCanStillBePlayed) {
  const Scratch here;
  here.sh(watch_stream("") +
          "await 'grep -q ^100, t.csv'; kill -9 $program; mv out.partial-*.mp4 found.mp4");
  EXPECT_GT(std::stod(here.probe("found.mp4", "format=duration")), 1.5);
  EXPECT_FALSE(std::filesystem::exists(here / "out.mp4"));
}

TEST(Window, IsRefusedWithoutADisplay) {
  EXPECT_THAT(Scratch{}.sh("env -u DISPLAY -u WAYLAND_DISPLAY flowtrack track demo --show"),
              FailsWith(1, "-o FILE.mp4"));
}

TEST(Window, AddsAndRemovesPointsWhereItIsClickedAndABoxWhereItIsDragged) {
  const Scratch here;
  here.make_clip("once.mp4", Scratch::kH264, 1, {480, 360});
  here.ok("ffmpeg -v error -i once.mp4 -vf loop=3000:1 -preset ultrafast in.mp4");
  here.write("session", fmt::format(R"({} set -e
    ASAN_OPTIONS=detect_leaks=0 flowtrack track in.mp4 --show --max-points 0 --tracks t.csv --objects o.csv --events - >e.csv & program=$!
    trap 'kill $program 2>/dev/null || true' EXIT
    await 'window=$(xdotool search --onlyvisible --name flowtrack)'
    xdotool windowmove $window 0 0 windowsize --sync $window 960 720 sleep 1 mousemove 301 201 click 1
    await 'grep -q born e.csv'
    xdotool mousemove 601 501 mousedown 1 mousemove 401 341 mouseup 1
    xdotool mousemove 305 198 click 3
    await 'grep -q removed e.csv'
    xdotool windowfocus $window key s key q
    wait $program)",
                                    kAwait));
  here.ok("xvfb-run -a -s '-screen 0 1280x800x24' bash session");
  const Row first = here.tracks("t.csv").at(0);
  EXPECT_NEAR(first.x, 150.25, 0.1);
  EXPECT_NEAR(first.y, 100.25, 0.1);
  EXPECT_EQ(here.ok("sed -n 2p o.csv | cut -d, -f8,9,12,13 | sed 's/[.][0-9]*//g'"),
            "200,170,300,250");
  EXPECT_EQ(here.probe("flowtrack-0001.png", "stream=width,height"), "480 360");
}

TEST(Window, KeysPauseStepRestyleAndReset) {
  const Scratch here;
  here.make_clip("lap.mp4", "-vf hue=s=0 -pix_fmt yuv420p -preset ultrafast", 256, {320, 240});
  here.ok("ffmpeg -v error -stream_loop 20 -i lap.mp4 -c copy in.mp4");
  here.write("session", fmt::format(R"sh({} set -ex
    ASAN_OPTIONS=detect_leaks=0 flowtrack track in.mp4 --show --max-points 20 --point-size 3 --no-legend --tracks - --events e.csv >t.csv & program=$!
    trap 'kill $program 2>/dev/null || true' EXIT
    await 'window=$(xdotool search --onlyvisible --name flowtrack) && grep -q ^30, t.csv'
    press() {{ xdotool windowfocus $window key "$@"; }}
    last() {{ tail -1 t.csv | cut -d, -f1; }}
    screen() {{ ffmpeg -v error -f x11grab -i $DISPLAY -frames:v 1 -f md5 -; }}
    step() {{ press $1 Right; ((++frame)); await 'test $(last) = $frame'; sleep 0.5; }}
    snapshot() {{ press s; await "test -e flowtrack-000$1.png"; }}
    press space
    await 'frame=$(last); paused=$(screen); sleep 1; test $(last) = $frame -a $(screen) = $paused'
    press h; await 'test $(screen) != $paused'
    press h; await 'test $(screen) = $paused'
    snapshot 1; step t; snapshot 2; step c; snapshot 3; step r
    echo $frame >reset
    test $(last) = $frame
    press space; await 'test $(last) -gt $((frame + 5))'
    press q; wait $program)sh",
                                    kAwait));
  here.ok("xvfb-run -a -s '-screen 0 640x480x24' bash session");

  // The clip is gray, so all colour is the drawing's.
  const auto redder_than_green = [&](int snapshot) {
    here.ok(
        fmt::format("ffmpeg -v error -y -i flowtrack-000{}.png -pix_fmt rgb24 a.rgb", snapshot));
    std::string pixels = here.read("a.rgb");
    std::vector<cv::Mat> rgb;
    cv::split(cv::Mat{240, 320, CV_8UC3, pixels.data()}, rgb);
    return cv::countNonZero(rgb[0] - rgb[1] > 20);
  };
  EXPECT_GT(redder_than_green(1), 2 * redder_than_green(2)) << "trails";
  EXPECT_GT(redder_than_green(2), 200) << "orange, for the direction";
  EXPECT_LT(redder_than_green(3), 20) << "green, for the speed";
  EXPECT_EQ(here.ok("grep cut e.csv | cut -d, -f1 | uniq"), here.ok("cat reset"));
}

}  // namespace
}  // namespace flowtrack::test
