#include "flowtrack/clip.hpp"

#include <numeric>
#include <random>

#include "core/layout.hpp"
#include "flowtrack/video_reader.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

/// All that a reader says of its frame.
std::string describe(const auto& reader, const Frame& frame) {
  std::string pixels;
  for (const Frame& each : {frame, reader.picture()}) {
    for (int plane = 0; plane < 3; ++plane) {
      const Extent extent = plane_extent(each, plane);
      for (int y = 0; y < extent.rows; ++y) {
        const std::uint8_t* row = each.planes[plane] + y * each.strides[plane];
        pixels.append(row, row + extent.row_bytes);
      }
    }
  }
  return fmt::format("{} of {} at {}: {}", reader.origin().number, reader.origin().file.string(),
                     frame.time.value_or(-1), std::hash<std::string>{}(pixels));
}

struct Kind {
  const char* label;
  const char* name;
  const char* options;
  ReadOptions read;
};

class ClipOf : public testing::TestWithParam<Kind> {};

INSTANTIATE_TEST_SUITE_P(
    Each, ClipOf,
    testing::Values(
        Kind{"OpenGops", "a.mp4", "-pix_fmt yuv420p -x264-params open-gop=1:keyint=25"},
        Kind{"RoundedTimes", "a.mkv", "-pix_fmt yuv420p -g 20", {.start = 3.01, .duration = 5}},
        Kind{"Gaps", "a.mkv", "-pix_fmt yuv420p -g 20 -vf 'select=mod(n\\,7)' -vsync vfr"},
        Kind{"IntraRefresh", "a.ts", "-c:v libx264 -pix_fmt yuv420p -intra-refresh 1 -g 150"},
        Kind{"Fields", "a.mpg", "-c:v mpeg2video -bf 2 -flags +ildct+ilme -top 1"},
        Kind{"NoTimestamps", "a.h264", "-pix_fmt yuv420p -g 20"},
        Kind{"DeepAndFading", "a.mkv", "-vf 'format=gray16le,geq=lum=p(X\\,Y)/(1+N/12)' -c:v ffv1"},
        Kind{"Images", "%03d.png", "", {.start = 1}}),
    [](const auto& test) { return test.param.label; });

TEST_P(ClipOf, GivesAForwardReadsFramesBackwardsAndInAnyOrder) {
  const Scratch here;
  here.make_clip(GetParam().name, GetParam().options, 270, {128, 96});
  const std::string input = here / GetParam().name;
  std::vector<std::string> expected;
  VideoReader reader{input, GetParam().read};
  for (const Frame& frame : reader) expected.push_back(describe(reader, frame));
  ASSERT_GT(expected.size(), 100);

  Clip clip{input, GetParam().read, 1};
  std::vector<int> order(expected.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::mt19937 random{1};
  for (int jump = 0; jump < 25; ++jump)
    order.push_back(static_cast<int>(random() % expected.size()));
  order.insert(order.begin(), {40, 41, 3});
  for (const int number : order) {
    const Frame* frame = clip.at(number);
    ASSERT_NE(frame, nullptr) << number;
    ASSERT_EQ(describe(clip, *frame), expected[number]) << number;
  }
  EXPECT_EQ(clip.size(), expected.size());
  EXPECT_EQ(clip.at(clip.size()), nullptr);
  EXPECT_EQ(clip.at(-1), nullptr);
  EXPECT_FALSE(clip.damaged());
}

TEST(Clip, NoticesAFileThatHasChanged) {
  const Scratch here;
  here.make_clip("a.mp4");
  Clip clip{here / "a.mp4", {}, 0};
  EXPECT_EQ(clip.size(), 20);
  here.make_clip("a.mp4", Scratch::kH264, 20, {64, 48});
  EXPECT_THAT([&] { clip.at(3); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("has changed")));
}

TEST(Clip, RefusesWhatCannotBeReadTwice) {
  EXPECT_THROW(Clip{"-"}, UsageError);
  EXPECT_THROW((Clip{"demo", {.realtime = true}}), UsageError);
}

TEST(Origin, CountsTheFramesThatAStartLeavesOut) {
  const Scratch here;
  // Every seventh frame is missing, so 6 s hold 180 - 26 of them.
  for (const char* name : {"a.mp4", "a.mkv", "a.ts"}) {
    here.make_clip(name, "-c:v libx264 -pix_fmt yuv420p -g 20 -vf 'select=mod(n+3\\,7)' -vsync vfr",
                   200, {64, 48});
    VideoReader reader{here / name, {.start = 6}};
    reader.next();
    reader.next();
    EXPECT_EQ(reader.origin(), (Origin{155, here / name}));
  }
  here.make_clip("%d.png", "-start_number 5", 9, {64, 48});
  VideoReader reader{here / "%d.png", {.start = 0.2}};
  reader.next();
  EXPECT_EQ(reader.origin(), (Origin{6, here / "11.png"}));
}

}  // namespace
}  // namespace flowtrack::test
