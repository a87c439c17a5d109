#include "core/settings.hpp"

#include "flowtrack/error.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Settings, TheDefaultsAreTheAccuratePreset) {
  EXPECT_EQ(preset_settings("accurate").tracker, TrackerOptions{});
  EXPECT_EQ(preset_settings("accurate").overlay, OverlayOptions{});
}

TEST(Settings, ClassicIsOpenCvsDefaults) {
  EXPECT_EQ(preset("classic"), (TrackerOptions{.window = 21,
                                               .levels = 4,
                                               .iterations = 30,
                                               .epsilon = 0.01,
                                               .blur = 0,
                                               .backward_limit = 0,
                                               .anchors = false}));
}

TEST(Settings, AConfigFileFromWindowsStartsFromItsPreset) {
  const Scratch here;
  here.write("a.toml",
             "\xEF\xBB\xBFpreset = \"classic\"\r\nmax-points = 70\r\nblur = 1 # sigma\r\ncolour = "
             "\"id\"\r\n");
  const Settings settings = read_config(here / "a.toml");
  EXPECT_EQ(settings.tracker.max_points, 70);
  EXPECT_EQ(settings.tracker.blur, 1);
  EXPECT_FALSE(settings.tracker.anchors);
  EXPECT_EQ(settings.overlay.colour, Colouring::id);
  EXPECT_TRUE(read_config(here / "a.toml", "accurate").tracker.anchors);
}

TEST(Settings, AFaultInAConfigFileIsNamedWithItsLine) {
  const Scratch here;
  for (const auto& [text, words] : std::map<std::string, std::string>{
           {"\nwindow = 20", "line 2: window must be an odd number from 5 to 31"},
           {"windw = 9", "line 1: there is no option 'windw'"},
           {"blur = 0,5", "line 1"},
           {"levels = 2.5", "whole number"},
           {"anchors = 1", "true or false"},
           {"[tracker]\nwindow = 9", "no sections"}}) {
    here.write("a.toml", text);
    EXPECT_THAT([&] { read_config(here / "a.toml"); }, ThrowsMessage<UsageError>(HasSubstr(words)));
  }
}

}  // namespace
}  // namespace flowtrack::test
