#include <nlohmann/json.hpp>

#include "batch/allocation.hpp"
#include "batch/recipe.hpp"
#include "core/output_file.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::ElementsAre;
using Outcomes = std::map<std::string, std::string>;

class Batch : public testing::Test {
 protected:
  Batch() {
    here_.ok("mkdir -p in/day/cam; echo notes > in/notes.txt");
    here_.make_clip("in/a.mp4");
    here_.make_clip("in/a.mov", Scratch::kH264, 12);
    here_.make_clip("in/day/cam/[b].mkv", Scratch::kH264, 30);
  }

  Outcomes outcomes(const std::string& folder = "out") {
    Outcomes found;
    const auto report = nlohmann::json::parse(here_.read(folder + "/report.json"));
    for (const auto& file : report["files"])
      found[std::filesystem::path{file["input"]}.filename()] = file["outcome"];
    return found;
  }

  Scratch here_;
};

TEST_F(Batch, MirrorsATreeInWhichABrokenFileFailsAlone) {
  here_.write("in/day/broken.mp4", "not a video");
  EXPECT_THAT(here_.sh("flowtrack batch -q in --out-dir out --jobs 3"),
              FailsWith(1, "in/day/broken.mp4"));
  EXPECT_EQ(
      outcomes(),
      (Outcomes{
          {"a.mp4", "done"}, {"a.mov", "done"}, {"[b].mkv", "done"}, {"broken.mp4", "failed"}}));
  EXPECT_EQ(here_.frame_times("out/day/cam/[b].mkv.tracked.mp4").size(), 30);
  here_.ok("flowtrack track in/a.mov --tracks - | cmp - out/a.mov.tracks.csv");
}

TEST_F(Batch, NeverReadsItsOutputsOrLetsTwoInputsShareOne) {
  here_.ok("for run in 1 2; do flowtrack batch in --out-dir in/out; done");
  EXPECT_EQ(outcomes("in/out").size(), 3);
  here_.ok(
      "cp in/a.mov in/day/a.mov; printf 'in/a.mov\\r\\r\"in/day/a.mov\"\\r\\n' > list.txt; "
      "flowtrack batch --list list.txt in/a.mov --out-dir out --outputs npz,flo");
  EXPECT_EQ(here_.ok("cd out/in; echo *.npz */*.npz day/a.mov.flo/*10.flo"),
            "a.mov.tracks.npz day/a.mov.tracks.npz day/a.mov.flo/000010.flo");
}

TEST_F(Batch, TakesSeveralArgumentsAndLinkedFoldersButNoEarlierOutputs) {
  here_.ok(
      "mkdir other; ln -s ../in/day other/link; ln -s .. other/loop; cp in/a.mp4 "
      "other/a.mp4.tracked.mp4;"
      "flowtrack batch in/a.mp4 in/a.mov other --out-dir out --outputs tracks");
  EXPECT_EQ(outcomes(), (Outcomes{{"a.mp4", "done"}, {"a.mov", "done"}, {"[b].mkv", "done"}}));
}

TEST_F(Batch, TakesARecordingThatIsOnlyNamedLikeAnOutput) {
  here_.ok(
      "cd in/day; cp ../a.mp4 traffic.flow.mp4; flowtrack batch cam --out-dir earlier; cd cam; "
      "flowtrack track ?b?.mkv");
  EXPECT_THAT(here_.sh("flowtrack batch -q in/day --out-dir out --outputs tracks"),
              FailsWith(0, "cam/[b].tracked.mp4 is left out"));
  EXPECT_EQ(outcomes(), (Outcomes{{"traffic.flow.mp4", "done"}, {"[b].mkv", "done"}}));
}

TEST_F(Batch, GoesOnPastAFolderThatCannotBeRead) {
  // Root has to give up its power to read everything.
  const Outcome outcome = here_.sh(
      "mkdir -m 0 in/lost+found in/day/locked; ((EUID)) || as='setpriv --bounding-set=-all "
      "--inh-caps=-all';"
      "$as flowtrack batch -q in --out-dir out --outputs tracks");
  here_.ok("rmdir in/lost+found in/day/locked");
  EXPECT_THAT(outcome, FailsWith(1, "in/day/locked: Permission denied"));
  EXPECT_EQ(
      outcomes(),
      (Outcomes{{"a.mp4", "done"}, {"a.mov", "done"}, {"[b].mkv", "done"}, {"locked", "failed"}}));
}

TEST_F(Batch, FailsAUrlAloneAndKeepsItsSecrets) {
  here_.write("in/list.txt", "a.mp4\nhttp://127.0.0.1/v?key=hunter2\n");
  here_.sh(
      "flowtrack batch -v --list in/list.txt rtsp://me:hunter2@127.0.0.1/x --out-dir out 2>log");
  EXPECT_EQ(outcomes(), (Outcomes{{"a.mp4", "done"}, {"v?***", "failed"}, {"x", "failed"}}));
  here_.ok("test -e out/a.mp4.tracks.csv; find out >>log; ! grep -r hunter2 out log");
}

TEST_F(Batch, KeepsAReportThatIsNotItsOwn) {
  here_.ok("mkdir out");
  for (const char* text : {R"({"format_version": 1, "files": ["a.mp4"]})", "[1]", "notes"}) {
    here_.write("out/report.json", text);
    EXPECT_THAT(here_.sh("flowtrack batch -q in --out-dir out"),
                FailsWith(1, "report.json exists"));
    EXPECT_EQ(here_.read("out/report.json"), text);
  }
}

TEST_F(Batch, TakesAFolderNamedInBrackets) {
  here_.ok("mv in/day '[1,2]'; flowtrack batch '[1,2]' --out-dir out --outputs tracks");
  EXPECT_EQ(outcomes(), (Outcomes{{"[b].mkv", "done"}}));
}

TEST_F(Batch, PlansTheLongestFirstWhateverItsSize) {
  here_.make_clip("in/faint.ts", "-c:v libx264 -crf 50 -pix_fmt yuv420p", 60);
  here_.make_clip("in/heavy.avi", "-c:v rawvideo", 4);
  std::vector<std::string> names;
  for (const batch::Item& item :
       batch::plan({.inputs = {here_ / "in"}, .out_dir = here_ / "out"}, Stop{})) {
    names.push_back(item.name.filename());
  }
  EXPECT_THAT(names, ElementsAre("faint.ts", "[b].mkv", "a.mp4", "a.mov", "heavy.avi"));
}

TEST_F(Batch, LeavesOtherPeoplesWorkAlone) {
  here_.ok("flowtrack batch in/a.mp4 --out-dir out; echo remark >> out/a.mp4.tracks.csv");
  OutputFile unfinished{here_ / "out/mine.csv", false};
  EXPECT_THAT(here_.sh("flowtrack batch -q in/a.mp4 --out-dir out"),
              FailsWith(1, "has been changed"));
  EXPECT_NO_THROW(unfinished.commit());
}

TEST_F(Batch, KeepsAnOutputThatWasShortened) {
  const std::string command = "flowtrack batch -q in/a.mp4 --out-dir out --outputs tracks,flo";
  for (const char* edit : {"sed -i 3,9d out/a.mp4.tracks.csv", "rm out/a.mp4.flo/000003.flo"}) {
    here_.ok(fmt::format("{} --overwrite; {}; rm -rf edited; cp -r out edited", command, edit));
    EXPECT_THAT(here_.sh(command), FailsWith(1, "has been changed"));
    here_.ok("diff -r -x report.json edited out");
  }
}

TEST_F(Batch, TellsAnInputFromATwinOfTheSameSizeAndDate) {
  here_.ok("mkdir one two");
  here_.make_clip("one/v.y4m", "-pix_fmt yuv420p");
  here_.make_clip("two/v.y4m", "-vf hflip -pix_fmt yuv420p");
  const std::string batch = "flowtrack batch -q --outputs tracks --out-dir out ";
  here_.ok("touch -r one/v.y4m two/v.y4m; " + batch + "one; mv one moved; " + batch + "moved");
  EXPECT_EQ(outcomes()["v.y4m"], "skipped");
  EXPECT_THAT(here_.sh(batch + "two"), FailsWith(1, "another input"));
  here_.ok(batch + "two --overwrite");
  EXPECT_THAT(here_.tracks("out/v.y4m.tracks.csv"), Moves(-2, 1));
}

TEST_F(Batch, SkipsOnlyWhatIsWholeAndFromTheSameInputAndOptions) {
  here_.ok(
      "flowtrack batch in --out-dir out; truncate -s 0 out/a.mov.tracks.csv; flowtrack batch in "
      "--out-dir out");
  EXPECT_EQ(outcomes(),
            (Outcomes{{"a.mp4", "skipped"}, {"a.mov", "done"}, {"[b].mkv", "skipped"}}));
  const std::string before = here_.read("out/a.mp4.tracks.csv");
  EXPECT_THAT(here_.sh("flowtrack batch -q in/a.mp4 --out-dir out --window 9"),
              FailsWith(1, "other options; pass --overwrite"));
  EXPECT_THAT(here_.sh("touch -d yesterday in/a.mp4; flowtrack batch -q in --out-dir out"),
              FailsWith(1, "before this one changed"));
  EXPECT_EQ(here_.read("out/a.mp4.tracks.csv"), before);
  here_.ok("flowtrack batch in --out-dir out --window 9 --overwrite");
  EXPECT_NE(here_.read("out/a.mp4.tracks.csv"), before);
}

/// One job is caught in a long file, however fast the machine, while the other finishes the rest.
/// That file is then shortened, so that nobody has to wait for it.
TEST_F(Batch, ResumesAfterASignalOrAKill) {
  here_.ok(
      "ffmpeg -v error -stream_loop 499 -i in/a.mp4 -c copy long.mp4; cp in/a.mp4 in/caught.mp4;"
      "flowtrack batch in --out-dir whole --outputs tracks");
  for (const std::string signal : {"INT", "KILL"}) {
    const std::string command =
        "flowtrack batch in --outputs tracks --jobs 2 --backend cpu --out-dir " + signal;
    here_.ok("cp long.mp4 in/caught.mp4");
    here_.sh(fmt::format(
        "{0} set -m; {1} & await 'ls {2}/a.mov.tracks.csv && ls {2}/.*partial'; kill -{2} $!; wait",
        kAwait, command, signal));
    here_.ok(fmt::format("test ! -e {}/caught.mp4.tracks.csv; cp in/a.mp4 in/caught.mp4", signal));
    here_.ok(fmt::format("{}; diff -r -x report.json -x .flowtrack whole {}", command, signal));
    EXPECT_EQ(outcomes(signal)["a.mp4"], "skipped");
    EXPECT_EQ(outcomes(signal)["caught.mp4"], "done");
  }
}

/// The receipt's text is what version 0.1 wrote. It must stay readable.
TEST_F(Batch, KeepsWhatAnOlderVersionFinishedUntilToldToRedoIt) {
  here_.ok(
      "mkdir -p out/.flowtrack; touch -d @1700000000 in/a.mp4; printf 12345 > "
      "out/a.mp4.tracks.csv");
  here_.write("out/.flowtrack/a.mp4.json",
              R"({"format_version": 1, "outputs": {"tracks": {"bytes": 5, "input": {"bytes": )" +
                  std::to_string(here_.read("in/a.mp4").size()) +
                  R"(, "modified": 1700000000, "modified_ns": 0},
    "options": {"start": 0.0, "duration": 0.0, "fps": 0.0, "max_points": 500, "min_distance": 0, "corner_quality": 0.0005, "window": 21,
      "levels": 0, "iterations": 15, "epsilon": 0.02, "blur": 0.7, "backward_limit": 1.0, "anchors": true, "patience": 300, "points": 0, "mask": null}}},
    "report": {"input": "in/a.mp4"}})");
  const std::string command = "flowtrack batch -q in/a.mp4 --out-dir out --outputs tracks";
  EXPECT_THAT(here_.sh(command), FailsWith(0, "older version"));
  EXPECT_THAT(here_.sh(command + " --max-points 9"), FailsWith(1, "other options"));
  EXPECT_EQ(here_.read("out/a.mp4.tracks.csv"), "12345");
  for (const char* outcome : {"done", "skipped"}) {
    EXPECT_EQ(here_.sh(command + " --redo-older").err, "");
    EXPECT_EQ(outcomes()["a.mp4"], outcome);
  }
  EXPECT_THAT(here_.tracks("out/a.mp4.tracks.csv"), Moves(2, 1));
}

TEST_F(Batch, ThreeRanksGiveTheFilesOfOneProcess) {
  if (here_.sh("command -v flowtrack-mpi mpirun | grep -c . | grep -q 2").code != 0)
    GTEST_SKIP() << "built without MPI";
  const std::string mpirun =
      "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe -n 3 flowtrack-mpi ";
  here_.ok(
      "for i in 1 2 3 4 5 6; do cp in/a.mp4 in/$i.mp4; done; flowtrack batch in --out-dir one "
      "--threads 1 --backend cpu; " +
      mpirun +
      "in --out-dir three --threads 1 --backend cpu; diff -r -x report.json -x .flowtrack one "
      "three");
  EXPECT_EQ(outcomes("three"), outcomes("one"));
  EXPECT_EQ(here_.sh(mpirun + "absent --out-dir none").code, 1);

  const std::string alone = "ASAN_OPTIONS=detect_leaks=0 SLURM_STEP_NUM_TASKS=4 ";
  EXPECT_THAT(here_.sh(alone + "flowtrack-mpi in --out-dir alone"),
              FailsWith(2, "srun --mpi=pmix"));
  EXPECT_FALSE(std::filesystem::exists(here_ / "alone"));
  here_.ok(alone + "mpirun --allow-run-as-root -n 1 flowtrack-mpi in/a.mp4 --out-dir alone");
}

batch::Recipe recipe_of(std::string_view name, std::optional<int> window = {}) {
  RunOptions options{.tracker = preset(name)};
  if (window) options.tracker.window = *window;
  return {options, batch::output_kind("video")};
}

TEST(Recipe, MatchesAReceiptFromBeforeAnyOfItsOptions) {
  for (const char* preset : {"accurate", "classic"}) {
    const batch::Recipe recipe = recipe_of(preset);
    for (const auto& option : recipe.values().items()) {
      Json older = recipe.values();
      older.erase(option.key());
      older["since_removed"] = 1;
      EXPECT_TRUE(recipe.matches(older, recipe.chosen())) << option.key();
      EXPECT_FALSE(recipe_of(preset, 7).matches(older, recipe.chosen())) << option.key();
    }
  }
}

TEST(Recipe, TellsADefaultThatHasChangedFromAChoice) {
  const Json older = recipe_of("accurate", 7).values();
  EXPECT_TRUE(recipe_of("accurate").matches(older, Json::array()));
  EXPECT_FALSE(recipe_of("accurate").matches(older, Json::array({"window"})));
  EXPECT_FALSE(recipe_of("classic").matches(recipe_of("accurate").values(), Json::array()));
}

TEST(Allocation, RanksOnAMachineShareOutItsGpus) {
  EXPECT_THAT(batch::gpus_for({0, 1}, {0, 1, 2}), ElementsAre(0, 1, 2));
  EXPECT_THAT(batch::gpus_for({1, 2}, {0, 1, 2, 3}), ElementsAre(1, 3));
  EXPECT_THAT(batch::gpus_for({3, 4}, {4, 6}), ElementsAre(6));
  EXPECT_THAT(batch::gpus_for({1, 2}, {}), ElementsAre());
}

}  // namespace
}  // namespace flowtrack::test
