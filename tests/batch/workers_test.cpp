#include "batch/work_queue.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

TEST(Workers, SideBySideMakeEachVideosOutputsOnceAndPassOverABadFile) {
  const Scratch here;
  here.make_clip("clip.y4m", "-pix_fmt yuv420p", 8);
  here.ok("mkdir in; for name in a b c d e; do cp clip.y4m in/$name.y4m; done; echo >in/bad.y4m");
  batch::Options options;
  options.inputs = {here / "in"};
  options.out_dir = here / "out";
  options.outputs = {"tracks", "flo"};
  options.jobs = 3;
  options.run.compute = {Backend::cpu, 0, 2};
  const Stop never;
  const std::vector<batch::Item> items = batch::plan(options, never);
  const auto work = [&] {
    batch::WorkQueue queue{options, items};
    { const batch::Workers workers{options, items, {}, queue, never}; }
    return queue.totals().outcomes;
  };
  using Outcomes = std::map<std::string, int>;
  EXPECT_EQ(work(), (Outcomes{{"done", 5}, {"failed", 1}}));
  EXPECT_EQ(work(), (Outcomes{{"skipped", 5}, {"failed", 1}}));
  EXPECT_THAT(here.tracks("out/a.y4m.tracks.csv"), Moves(2, 1));
  EXPECT_EQ(here.ok("md5sum out/*.csv out/*.flo/000006.flo | cut -c-32 | uniq -c | cut -c7"),
            "5\n5");
}

TEST(Workers, JudgeAnInputByItsLatestRunWhateverThatMade) {
  const Scratch here;
  here.make_clip("in.mkv", "-c:v ffv1");
  const auto outcome = [&](const std::string& kind) {
    batch::Options options;
    options.inputs = {here / "in.mkv"};
    options.out_dir = here / "out";
    options.outputs = {kind};
    const Stop never;
    const std::vector<batch::Item> items = batch::plan(options, never);
    batch::WorkQueue queue{options, items};
    { const batch::Workers workers{options, items, {}, queue, never}; }
    return queue.totals().outcomes.begin()->first;
  };
  EXPECT_EQ(outcome("tracks"), "done");
  here.ok("truncate -s -50000 in.mkv");
  EXPECT_EQ(outcome("flo"), "damaged");
}

}  // namespace
}  // namespace flowtrack::test
