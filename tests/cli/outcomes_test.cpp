// Exit codes, and what is left on disk.

#include <netinet/in.h>
#include <poll.h>

#include "core/descriptor.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::ElementsAre;

class Outcomes : public testing::Test {
 protected:
  Outcomes() { here_.make_clip("in.mp4"); }

  Outcome track(const std::string& arguments) {
    return here_.sh("flowtrack track -q " + arguments);
  }

  /// Signals the program once it has tracked some of an input that then stalls.
  Outcome interrupt(const std::string& signal) {
    return here_.sh(
        fmt::format("{} set -m; mkfifo ../pipe; flowtrack track ../pipe -o out.mp4 --tracks "
                    "out.csv --events - >../events & "
                    "exec 3>../pipe; ffmpeg -v error -i in.mp4 -f yuv4mpegpipe - >&3; await 'grep "
                    "-q born ../events'; "
                    "kill -{} $!; wait $!; code=$?; rm ../pipe ../events; exit $code",
                    kAwait, signal));
  }

  Scratch here_;
};

TEST_F(Outcomes, AnUnreadableInputGetsOneLineAndLeavesNothing) {
  here_.ok(
      "touch empty.mp4; seq 999 > notes.txt; mkdir folder; ffmpeg -v error -f lavfi -i sine=d=1 "
      "sound.m4a; head -c 3000 in.mp4 > cut.mp4;"
      "printf 'YUV4MPEG2 W16400 H16000 F30:1 C420\\nFRAME\\n' > giant.y4m");
  const auto before = here_.files();
  for (const std::string name :
       {"absent.mp4", "empty.mp4", "notes.txt", "folder", "sound.m4a", "cut.mp4", "giant.y4m"}) {
    EXPECT_THAT(track(name + " -o out.mp4 --tracks out.csv"), FailsWith(1, name));
  }
  EXPECT_EQ(here_.files(), before);
}

TEST_F(Outcomes, BadUsageIsTwo) {
  for (const auto& [arguments, words] :
       std::map<std::string, std::string>{{"", "INPUT"},
                                          {"in.mp4 --nonsense", "--nonsense"},
                                          {"in.mp4 --window 101", "from 5 to 31"},
                                          {"in.mp4 --backend abacus", "auto, cpu, cuda"},
                                          {"in.mp4 --start -1", "--start"},
                                          {"in.mp4 --size 320x240", "camera"},
                                          {"in.mp4 --preset best", "accurate"},
                                          {"in.mp4 -o a.mp4 --tracks ./a.mp4", "two outputs"}}) {
    EXPECT_THAT(track(arguments), FailsWith(2, words));
  }
}

TEST_F(Outcomes, DamageIsThreeAndKeepsWhatCouldBeRead) {
  for (const std::string name : {"a.mkv", "a.ts", "a.mp4", "a.y4m", "a.avi"}) {
    here_.make_clip(name,
                    name == "a.y4m" ? "-pix_fmt yuv420p"
                                    : std::string{Scratch::kH264} + " -g 1 -movflags faststart",
                    40);
    const std::string whole = here_.read(name);
    here_.write(name, whole.substr(0, whole.size() / 2 / 188 * 188 + 95));
    EXPECT_THAT(track(name + " --overwrite -o out.mp4 --tracks out.csv"), FailsWith(3, name));
    EXPECT_NEAR(here_.frame_times("out.mp4").size(), 20, 3) << name;
    EXPECT_EQ(times_of(here_.tracks("out.csv")).size(), here_.frame_times("out.mp4").size());
  }
}

TEST_F(Outcomes, ACutShowsWhereTheDecoderSeesNothingWrong) {
  for (const auto& [name, options] : std::map<std::string, std::string>{
           {"a.flv", "-c:v flv"},
           {"a.mxf", "-ar 48000"},
           {"a.ogv", ""},
           {"a.gif", ""},
           {"a.ts", ""},
           {"a.m2ts", ""},
           {"a.dv", "-s 720x576 -pix_fmt yuv420p -ar 48000 -ac 2 -t 0.4"}}) {
    // The sound outlasts the picture, which is no damage.
    here_.ok(
        fmt::format("ffmpeg -v error -f lavfi -i testsrc2=d=3:s=64x48 -f lavfi -i sine=d=4 {} {}",
                    options, name));
    EXPECT_EQ(track(name + " --tracks /dev/null").code, 0) << name;
    const std::string whole = here_.read(name);
    for (const int percent : {61, 77}) {
      here_.write(name, whole.substr(0, whole.size() * percent / 100));
      EXPECT_THAT(track(name + " --tracks /dev/null"), FailsWith(3, name)) << percent;
    }
  }
}

TEST_F(Outcomes, APlaylistWithoutAllItsSegmentsIsDamaged) {
  for (const char* harm : {"rm in3.ts", "rm in1.ts", "truncate -s 0 in3.ts"}) {
    here_.make_clip("in.m3u8",
                    std::string{Scratch::kH264} + " -g 15 -hls_time 0.5 -hls_list_size 0", 60);
    EXPECT_EQ(track("in.m3u8 --tracks /dev/null").code, 0);
    here_.ok(harm);
    EXPECT_THAT(track("in.m3u8 --overwrite --tracks t.csv"), FailsWith(3, "its segment in"))
        << harm;
    EXPECT_EQ(here_.tracks("t.csv").back().frame, 44) << harm;
  }
}

TEST_F(Outcomes, APlaylistOnDiskWithoutItsEndMarkIsReadWhole) {
  here_.make_clip(
      "in.m3u8",
      std::string{Scratch::kH264} + " -g 15 -hls_time 0.5 -hls_list_size 0 -hls_flags omit_endlist",
      90);
  EXPECT_EQ(track("in.m3u8 --tracks t.csv").code, 0);
  EXPECT_EQ(here_.tracks("t.csv").back().frame, 89);
}

TEST_F(Outcomes, NothingIsOverwrittenUnaskedAndTheInputNever) {
  here_.write("out.csv", "earlier work");
  const std::string input = here_.read("in.mp4");
  EXPECT_THAT(track("in.mp4 -o out.mp4 --tracks out.csv"),
              FailsWith(1, "out.csv exists; pass --overwrite"));
  here_.ok("ln in.mp4 hard.mp4; ln -s in.mp4 soft.mp4; printf 'x,y\\n9,9\\n' > points.csv");
  for (const char* arguments :
       {"in.mp4 -o hard.mp4", "in.mp4 --tracks soft.mp4", "- -o in.mp4 < in.mp4",
        "in.mp4 --points points.csv --tracks points.csv"}) {
    EXPECT_THAT(track(fmt::format("--overwrite {}", arguments)), FailsWith(1, "is the input"));
  }
  EXPECT_EQ(here_.read("out.csv"), "earlier work");
  EXPECT_EQ(here_.read("in.mp4"), input);
  here_.ok("flowtrack track in.mp4 --overwrite --tracks out.csv -o /dev/null");
  EXPECT_THAT(here_.tracks("out.csv"), Moves(2, 1));
}

TEST_F(Outcomes, AFailedWriteLeavesNothing) {
  for (const auto& [flag, name] :
       {std::pair{"-o", "out.mp4"}, {"--tracks", "out.csv"}, {"--tracks", "out.npz"}}) {
    EXPECT_THAT(here_.sh(fmt::format("ulimit -f 4; flowtrack track -q in.mp4 --report r.json {} {}",
                                     flag, name)),
                FailsWith(1, name));
  }
  EXPECT_THAT(track("in.mp4 -o out.mp4 --tracks /dev/full"), FailsWith(1, "No space left"));
  EXPECT_THAT(track("in.mp4 -o absent/out.mp4"), FailsWith(1, "absent/out.mp4"));
  EXPECT_THAT(
      here_.sh("set -o pipefail; flowtrack track -q in.mp4 -o out.mp4 --tracks - | head -c 1"),
      FailsWith(1, "Broken pipe"));
  EXPECT_THAT(here_.files(), ElementsAre("in.mp4"));
}

TEST_F(Outcomes, ASignalFinishesTheOutputs) {
  for (const auto& [signal, code] : {std::pair{"INT", 130}, {"TERM", 143}}) {
    EXPECT_EQ(interrupt(signal).code, code);
    EXPECT_THAT(here_.tracks("out.csv"), Moves(2, 1));
    EXPECT_EQ(here_.frame_times("out.mp4").size(), times_of(here_.tracks("out.csv")).size());
    here_.ok("rm out.*");
  }
}

TEST_F(Outcomes, AKillLeavesNothingUnderAnOutputsName) {
  EXPECT_EQ(interrupt("KILL").code, 137);
  EXPECT_EQ(here_.ok("ls"), "in.mp4");
}

TEST_F(Outcomes, APlaylistOnDiskOpensNoConnection) {
  const Descriptor server{socket(AF_INET, SOCK_STREAM, 0)};
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  ASSERT_EQ(bind(server.get(), any, size) + listen(server.get(), 8) +
                getsockname(server.get(), any, &size),
            0);
  const std::string url = fmt::format("http://127.0.0.1:{}/a.ts", ntohs(address.sin_port));
  here_.write("list.m3u8",
              "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + url + "\n#EXT-X-ENDLIST\n");
  here_.write("list.ffconcat", "ffconcat version 1.0\nfile '" + url + "'\n");
  for (const char* input : {"list.m3u8", "list.ffconcat", "- < list.ffconcat"})
    EXPECT_THAT(track(input), FailsWith(1, ""));
  pollfd caller{server.get(), POLLIN, 0};
  EXPECT_EQ(poll(&caller, 1, 0), 0);
}

TEST_F(Outcomes, NoMessageQuotesAUrlsSecretsWhereverItIsGiven) {
  for (const char* place : {"", "in.mp4 ", "in.mp4 -o ", "in.mp4 --points=", "in.mp4 --mask "}) {
    const Outcome outcome =
        track(fmt::format("{}'nosuch://alice:open sesame@cam/v?key=hunter2'", place));
    EXPECT_THAT(outcome.err, testing::HasSubstr("nosuch://***@cam/v?***"));
    EXPECT_THAT(outcome.err, testing::Not(testing::ContainsRegex("alice|sesame|hunter2")));
  }
}

TEST_F(Outcomes, AnOutputThatCannotGetItsNameTakesTheOthersBack) {
  here_.ok(
      "ffmpeg -v error -i in.mp4 ../in.y4m; mkdir flo; echo old | tee old.mp4 > flo/000090.flo");
  const auto before = here_.files();
  for (const char* command :
       {"track - -o old.mp4 --tracks new.csv", "flow - -o old.mp4 --flo flo --kitti new"}) {
    EXPECT_THAT(
        here_.sh(fmt::format(
            "{} mkdir gone; {{ cat ../in.y4m; await 'ls gone/.r*' &>/dev/null; rm -r gone; }} |"
            "flowtrack {} -q --overwrite --report gone/r.json",
            kAwait, command)),
        FailsWith(1, "gone/r.json"));
    EXPECT_EQ(here_.files(), before);
    EXPECT_EQ(here_.ok("ls | xargs; cat old.mp4 flo/*"), "flo in.mp4 old.mp4\nold\nold");
  }
}

TEST_F(Outcomes, ANameThatPromisesAnotherFormatIsRefused) {
  for (const char* name : {"t.json", "t.XLSX", "t.tsv", "t.csv.gz", "t.h5", "t.npy"})
    EXPECT_THAT(track(fmt::format("in.mp4 --tracks {}", name)), FailsWith(2, ".csv or .npz"));
  EXPECT_THAT(track("in.mp4 --events e.npz"), FailsWith(2, "in .csv"));
  EXPECT_THAT(track("in.mp4 --report r.csv"), FailsWith(2, "in .json"));
  EXPECT_THAT(here_.files(), ElementsAre("in.mp4"));
  for (const std::string name : {"T.CSV", "t.txt", "tracks", "take.2"}) {
    track("in.mp4 --tracks " + name);
    EXPECT_THAT(here_.tracks(name), Moves(2, 1));
  }
}

}  // namespace
}  // namespace flowtrack::test
