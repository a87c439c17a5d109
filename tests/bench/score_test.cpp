#include "bench/score.hpp"

#include <gtest/gtest.h>

namespace flowtrack::test {
namespace {

TEST(Score, CountsWrongAndMissingRowsAtEachLimit) {
  const Vec2 place{100, 100};
  const std::vector<TrueTrack> truth{
      {{1, place}, {2, place}, {3, place}, {4, std::nullopt}, {6, place}}};
  bench::Score score{truth, 512, 128};
  for (const auto& [frame, position] : std::map<int, Vec2>{{1, place},       // given
                                                           {2, {103, 100}},  // 1.5 px off
                                                           {3, {100, 103}},  // 6 px off
                                                           {4, place},       // hidden
                                                           {5, place}}) {    // unknown
    score.add(frame, {{Track{0, position}, Track{1, place}}});
  }
  EXPECT_EQ(score.visible(), 3);
  EXPECT_EQ(score.rows(), 3);
  EXPECT_DOUBLE_EQ(score.precision(), 1 / 3.0);
  EXPECT_DOUBLE_EQ(score.average_jaccard(), (0 + 1 / 5.0 + 1 / 5.0 + 2 / 4.0 + 2 / 4.0) / 5);
}

}  // namespace
}  // namespace flowtrack::test
