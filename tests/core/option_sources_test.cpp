#include "core/option_sources.hpp"

#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

RunOptions resolved(const OptionSources& sources, OptionGroups groups = group::kTrackRun) {
  RunOptions options;
  apply(sources, groups, options);
  return options;
}

TEST(Options, TheDefaultsAreTheAccuratePreset) {
  EXPECT_EQ(resolved({"accurate"}).tracker, TrackerOptions{});
  EXPECT_EQ(resolved({"accurate"}).overlay, OverlayOptions{});
}

TEST(Options, ClassicIsOpenCvsDefaults) {
  EXPECT_EQ(preset("classic"), (TrackerOptions{.window = 21,
                                               .levels = 4,
                                               .iterations = 30,
                                               .epsilon = 0.01,
                                               .blur = 0,
                                               .backward_limit = 0,
                                               .anchors = false}));
}

TEST(Options, AConfigFileFromWindowsStartsFromItsPreset) {
  const Scratch here;
  here.write("a.toml",
             "\xEF\xBB\xBFpreset = \"classic\"\r\nmax-points = 70\r\nblur = 1 # sigma\r\ncolour = "
             "\"id\"\r\n");
  const RunOptions settings = resolved({.config = here / "a.toml"});
  EXPECT_EQ(settings.tracker.max_points, 70);
  EXPECT_EQ(settings.tracker.blur, 1);
  EXPECT_FALSE(settings.tracker.anchors);
  EXPECT_EQ(settings.overlay.colour, Colouring::id);
  EXPECT_TRUE(resolved({"accurate", here / "a.toml"}).tracker.anchors);
}

TEST(Options, AFaultInAConfigFileIsNamedWithItsLine) {
  const Scratch here;
  for (const auto& [text, words] : std::map<std::string, std::string>{
           {"\nwindow = 20", "line 2: window must be an odd number from 5 to 31"},
           {"windw = 9", "line 1: there is no option 'windw'"},
           {"blur = 0,5", "line 1"},
           {"view = 'both'", "no option 'view' here"},
           {"levels = 2.5", "whole number"},
           {"anchors = 1", "true or false"},
           {"[tracker]\nwindow = 9", "no sections"}}) {
    here.write("a.toml", text);
    EXPECT_THAT([&] { resolved({.config = here / "a.toml"}); },
                ThrowsMessage<UsageError>(HasSubstr(words)));
  }
}

TEST(Options, ForReadingAndEncodingComeFromAFileTooAndFlagsWin) {
  const Scratch here;
  here.write("a.toml",
             "start = 2\nfps = '30000/1001'\nquality = 30\nsize = '640x480'\nmax_points = 9");
  const RunOptions options =
      resolved({.config = here / "a.toml", .has_own_points = true, .given = {{"--start", 3.5}}});
  EXPECT_EQ(options.read.start, 3.5);
  EXPECT_EQ(options.read.fps, 30000.0 / 1001);
  EXPECT_EQ(options.read.size.value_or(Size{}).height, 480);
  EXPECT_EQ(options.encode.quality, 30);
  EXPECT_EQ(options.tracker.max_points, 0);
}

}  // namespace
}  // namespace flowtrack::test
