#include "flowtrack/run.hpp"

#include "flowtrack/video_reader.hpp"
#include "support/backends.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

class Runs : public OnBackend {
 protected:
  Runs() { here_.make_clip("in.y4m", "-pix_fmt yuv420p", 40); }

  Scratch here_;
  std::string input_ = here_ / "in.y4m";
};
FT_RUN_ON(Runs, both_backends());

TEST_P(Runs, GiveWhatATrackerAndDenseFlowGiveEvenOnSharedPyramids) {
  for (const char* name : {"accurate", "classic"}) {
    const RunOptions options{.task = Task::flow,
                             .outputs = {.events = here_ / name},
                             .tracker = preset(name),
                             .read = {.start = 1},
                             .compute = compute()};
    VideoReader reader{input_, options.read};
    Tracker tracker{options.tracker, {Backend::cpu}};
    DenseFlow dense{{}, {Backend::cpu}};
    const auto compare = [&](const FrameResult& result) {
      const Frame& frame = *reader.next();
      EXPECT_TRUE(result.tracked == tracker.track(frame)) << name << result.index;
      EXPECT_TRUE(result.flow == dense.next(frame)) << name << result.index;
      EXPECT_EQ(result.origin(), (Origin{30 + result.index, input_}));
    };
    EXPECT_EQ(run(input_, options, {.on_frame = compare}).frames.processed, 10);
  }
}

TEST_P(Runs, WriteBothVideosWithTheSoundAsEachWouldAlone) {
  here_.ok("ffmpeg -v error -i in.y4m -f lavfi -i sine=d=1.3 -pix_fmt yuv420p in.mp4");
  const auto write = [&](const std::string& video, const std::string& flow) {
    // On one thread, as TSan cannot see how FFmpeg orders its own.
    run(here_ / "in.mp4", {.outputs = {.video = video, .flow_video = flow},
                           .read = {.duration = 0.3},
                           .compute = {compute().backend, 0, 1}});
  };
  write(here_ / "a.mp4", here_ / "b.mp4");
  write(here_ / "a-alone.mp4", "");
  write("", here_ / "b-alone.mp4");
  EXPECT_TRUE(here_.read("a.mp4") == here_.read("a-alone.mp4"));
  EXPECT_TRUE(here_.read("b.mp4") == here_.read("b-alone.mp4"));
  EXPECT_EQ(
      here_.ok(
          "ffprobe -v error -select_streams a -show_entries stream=codec_name -of csv=p=0 b.mp4"),
      "aac");
}

TEST_P(Runs, DrawFlowAsTheCpuDoes) {
  const auto drawings = [&](const Compute& where) {
    std::string luma;
    const auto keep = [&](const FrameResult& frame) {
      const std::uint8_t* pixels = frame.drawing.planes[0];
      luma.append(pixels, pixels + frame.drawing.strides[0] * frame.drawing.height);
    };
    run(input_,
        {.task = Task::flow,
         .flow_view = {FlowView::both},
         .read = {.duration = 0.1},
         .compute = where},
        {.on_frame = keep, .wants_drawing = true});
    return luma;
  };
  const std::string found = drawings(compute());
  EXPECT_EQ(found.size(), 3 * 320 * 120);
  EXPECT_TRUE(found == drawings({Backend::cpu, 0, 1}));
}

TEST_P(Runs, ApplyEachEditInItsFrame) {
  const auto steer = [](std::int64_t index, double /*seconds*/, const Stop& /*stop*/) {
    using enum Edit::Kind;
    return index == 0   ? Steering{{{remove, 9, {}, 0}, {add, 3, {40, 30}}}}
           : index == 6 ? Steering{{{add, 5, {70, 50}}}}
                        : Steering{};
  };
  run(input_,
      {.outputs = {.tracks = {here_ / "t.csv"}},
       .tracker = {.max_points = 0},
       .compute = compute()},
      {.steer = steer});
  const std::vector<Row> rows = here_.tracks("t.csv");
  EXPECT_EQ(std::ranges::count(rows, 0, &Row::id), 6);
  EXPECT_EQ(rows.at(0).frame, 3);
  const auto late = std::ranges::find(rows, 1, &Row::id);
  EXPECT_EQ(late->frame, 5);
  EXPECT_NEAR(std::ranges::find(late + 1, rows.end(), 1, &Row::id)->x, 72, 0.1);
}

TEST_P(Runs, RefusePointsThatTheyWouldMergeOrIgnore) {
  RunOptions options{.compute = compute()};
  options.added.points = {{.position = {30, 30}}, {.position = {60, 40}}};
  EXPECT_THAT([&] { run(input_, options); },
              testing::ThrowsMessage<Error>(testing::StartsWith("points[1]: id 0 already")));
  options.task = Task::flow;
  EXPECT_THROW(run(input_, options), UsageError);
}

TEST_P(Runs, ThatAHookFailsLeaveNoOutput) {
  const RunOptions options{.outputs = {.video = here_ / "o.mp4"}, .compute = compute()};
  const auto broken = [](const auto&...) { throw std::range_error{"broken"}; };
  EXPECT_THROW(run(input_, options, {.on_frame = broken}), std::range_error);
  EXPECT_THROW(run(input_, options, {.before_commit = broken}), std::range_error);
  EXPECT_THAT(here_.files(), testing::ElementsAre("in.y4m"));
}

TEST_P(Runs, WithDifferentWindowsAtOnceEqualTheirSerialRuns) {
  const auto track = [&](int window, const std::string& name) {
    run(input_, {.outputs = {.tracks = {here_ / fmt::format("{}{}.csv", name, window)}},
                 .tracker = {.max_points = 80, .window = window},
                 .compute = compute()});
  };
  constexpr std::array kWindows{9, 15, 21, 31};
  std::vector<std::jthread> threads;
  threads.reserve(kWindows.size());
  for (const int window : kWindows) threads.emplace_back(track, window, "together");
  threads.clear();
  for (const int window : kWindows) {
    track(window, "alone");
    EXPECT_THAT(here_.tracks(fmt::format("alone{}.csv", window)), Moves(2, 1));
    EXPECT_TRUE(here_.read(fmt::format("alone{}.csv", window)) ==
                here_.read(fmt::format("together{}.csv", window)));
  }
}

}  // namespace
}  // namespace flowtrack::test
