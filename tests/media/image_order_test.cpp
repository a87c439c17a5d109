#include "media/image_order.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/text.hpp"

namespace flowtrack::test {
namespace {

std::vector<std::filesystem::path> images(std::string_view stems) {
  std::vector<std::filesystem::path> files;
  for (const std::string& stem : split(stems, '|')) files.emplace_back("in/" + stem + ".png");
  return files;
}

TEST(ImageOrder, IsThatOfTheNumbersAsTheyAreMeant) {
  std::mt19937 random{1};
  for (const char* stems :
       {"f9|f10|f011", "f-9|f-10|f-11", "t0.0|t0.25|t0.5|t0.75|t1.0|t10.5", "0|0.05|0.1|0.15|1|1.5",
        "t0,25s|t0,5s|t1s", "t-1|t-0.5|t-0.25|t0|t0.25", "t0.050|t0.100|t0.150",
        "take1.8|take1.9|take1.10|take1.11|take2.1", "2024.1.9|2024.1.11|2024.2.1",
        "a1_t0.25|a1_t0.5|a2_t0.125", "shot|shot (1)|shot (2)|shot (10)", "a|b|c",
        "v2.10_t0.25|v2.10_t0.5|v2.10_t0.75", "v2.9_t0.25|v2.9_t0.5|v2.10_t0.25",
        "1700000000123456788|1700000000123456789"}) {
    auto files = images(stems);
    std::ranges::shuffle(files, random);
    media::sort_images(files);
    EXPECT_EQ(files, images(stems));
  }
}

TEST(ImageOrder, LeavesOutOnlyTheFewWithoutANumber) {
  auto files = images("mask|shot|shot 1|shot 2|shot 3");
  EXPECT_EQ(media::take_strays(files), images("mask"));
  EXPECT_EQ(files, images("shot|shot 1|shot 2|shot 3"));
  files = images("after|before|take2");
  EXPECT_THAT(media::take_strays(files), testing::IsEmpty());
}

TEST(ImageOrder, TellsSeriesApart) {
  EXPECT_EQ(media::starts_of_series(images("f1|f2|mask1|mask2")), images("f1|mask1"));
  EXPECT_EQ(media::starts_of_series(images("t-1|t0|t0.5|t1")), images("t-1"));
}

}  // namespace
}  // namespace flowtrack::test
