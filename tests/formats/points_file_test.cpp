#include "formats/points_file.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "flowtrack/error.hpp"

namespace flowtrack::test {
namespace {

using Plain = std::tuple<std::int64_t, std::int64_t, float, float>;

std::vector<Plain> parse(std::string_view text) {
  std::vector<Plain> rows;
  for (const AddedPoint& point : parse_points(text, "p.csv").points)
    rows.emplace_back(point.frame, point.id, point.position.x, point.position.y);
  return rows;
}

TEST(PointsFile, FrameAndIdHaveDefaults) {
  EXPECT_EQ(parse("x,y\n1.5,2\n\n3,4"), (std::vector<Plain>{{0, 0, 1.5, 2}, {0, 1, 3, 4}}));
}

TEST(PointsFile, CountsFramesFromOneWhereItsHeadingsSaySo) {
  for (const char* text : {"X,Y,Ch,Slice,Frame\n1,2,1,1,6", "Frame (1-based),x,y\n6,1,2"})
    EXPECT_EQ(parse(text), (std::vector<Plain>{{5, 0, 1, 2}})) << text;
}

TEST(PointsFile, MayHaveDashesForUnits) {
  EXPECT_EQ(parse("frame,id,x,y\n-,,-,-\n5,3,1,2"), (std::vector<Plain>{{5, 3, 1, 2}}));
  EXPECT_THROW(parse("frame,id,x,y\n4,3,-,-\n5,3,1,2"), Error);
}

TEST(PointsFile, GivesTheSamePointsHoweverItWasSaved) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random{seed};
    const auto pick = [&](std::vector<std::string> choices) {
      return choices[random() % choices.size()];
    };
    const std::string delimiter = pick({",", ";", "\t", ", ", " "});
    const std::string line_end = pick({"\n", "\r\n", "\r", "\n\n"});
    const std::string quote = pick({"", "\""});
    const bool decimal_commas = (delimiter[0] != ',' || !quote.empty()) && random() % 2 == 0;
    std::array order{0, 1, 2, 3, 4};
    std::ranges::shuffle(order, random);
    std::string text = pick({"", fmt::format("Ball toss, take 2{0}{0}", line_end)});
    const auto add_row = [&](const std::array<std::string, 5>& fields) {
      for (const int column : order)
        text += fmt::format("{0}{1}{0}{2}", quote, fields[column],
                            column == order.back() ? line_end : delimiter);
    };
    add_row({pick({"frame", "Frame"}), pick({"id", "ID"}), pick({"x", "X", "x(px)"}),
             pick({"y", "Y"}), "note"});
    std::vector<Plain> expected;
    for (int row = 0; row < 5; ++row) {
      const float x = static_cast<float>(random() % 4000) / 4;
      expected.emplace_back(row / 2, 10 + row, x, 7.5F);
      std::array<std::string, 5> fields{std::to_string(row / 2), std::to_string(10 + row),
                                        fmt::format("{}", x), "7.5", "ball"};
      for (std::string& field : fields)
        std::ranges::replace(field, '.', decimal_commas ? ',' : '.');
      add_row(fields);
    }
    ASSERT_EQ(parse(text), expected) << text;
  }
}

TEST(PointsFile, FindsTheFrameUnderItsOtherNames) {
  for (const char* text :
       {"Frame No.,x,y\n5,3,4", "frame_idx,x_px,y_px\n5,3,4",
        "Frame #,time,X Position,Y Position\n5,9,3,4", "frame,x,y\n#,px,px\n5,3,4",
        "x;y;frame\n[px];[px];-\n3;4;5", ",frame,x,y\n1,5,3,4", ",Frame,X,Y\n0,5,3,4",
        " ,Area,X,Y,XM,YM,Slice\n1,0,3,4,9,9,6", " \tXM\tYM\tSlice\n1\t3.000\t4.000\t6.000",
        " ,X,Y,Ch,Slice,Frame\n1,3,4,1,2,6", "Track n°,Slice n°,X,Y,Distance\n0,6,3,4,-1"}) {
    EXPECT_EQ(parse(text), (std::vector<Plain>{{5, 0, 3, 4}})) << text;
  }
}

TEST(PointsFile, MakesOneTrackOfTrackMatesSpots) {
  EXPECT_EQ(
      parse(
          "LABEL,ID,TRACK_ID,QUALITY,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME\n"
          "Label,Spot ID,Track ID,Quality,X,Y,Z,T,Frame\n"
          "Label,Spot ID,Track ID,Quality,X,Y,Z,T,Frame\n"
          ",,,(quality),(pixel),(pixel),(pixel),(sec),\n"
          "ID90,90,,1.5,7,8,0.0,0.0,0\nID91,91,3,1.5,1,2,0.0,0.5,1\nID92,92,3,1.5,3,4,0.0,1.0,2\n"),
      (std::vector<Plain>{{0, 4, 7, 8}, {1, 3, 1, 2}, {2, 3, 3, 4}}));
  EXPECT_EQ(parse("track,frame,x,y\nball,0,1,2\nfoot,0,3,4\nball,1,5,6"),
            (std::vector<Plain>{{0, 0, 1, 2}, {0, 1, 3, 4}, {1, 0, 5, 6}}));
}

TEST(PointsFile, ANamedCauseAndLineComeWithEachFault) {
  for (const auto& [text, words] : std::map<std::string, std::string>{
           {"1,2\n3,4\n", "no header"},
           {"x,y\n", "no points"},
           {"x,y\n1,2\n3,abc\n", "line 3: y is 'abc', which is not a number"},
           {"x,y\n1,2\n#N/A,4\n", "line 3: x is '#N/A'"},
           {"x,y\nnan,2\n", "line 2: x is 'nan'"},
           {"x,y\n1\n", "line 2: y is missing"},
           {"x,y\n1,5,2,5\n", "line 2: it has 4 values"},
           {"x;y\n1,234;5\n", "line 2: '1,234' may have"},
           {"x,y,frame\n1,2,0.5\n", "whole number"},
           {"x,y,id\n1,2,-1\n", "whole number"},
           {"x,y,id\n1,2,7\n3,4,7\n", "line 3: id 7 already has a place in frame 0, on line 2"},
           {"time,x,y\n0,1,2\n0.2,1,2\n", "line 3: the column 'time' may tell"},
           {"x,y,t [ms]\n1,2,40\n", "'t [ms]' may tell"},
           {"x,y,Start frame\n1,2,4\n", "'Start frame' may tell"},
           {"x,y,image\n1,2,f0005.png\n", "'image' may tell"},
           {"x,y,Slice\n1,2,0\n", "from 1 up"},
           {"x (mm),y (mm)\n1,2\n", "must be in pixels"},
           {"POSITION_X,POSITION_Y\nX,Y\n(micron),(micron)\n1,2\n",
            "line 3: POSITION_X is in micron"},
           {"x,y\nabc,def\n1,2\n", "line 2: x is 'abc'"},
           {"x,y,X\n1,2,3\n", "two columns named x"}}) {
    EXPECT_THAT([&text = text] { parse(text); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(words)))
        << text;
  }
  EXPECT_THAT([] { check_inside(parse_points("x,y\n5,5\n100,5\n", "p.csv"), 100, 80); },
              testing::ThrowsMessage<Error>(
                  testing::HasSubstr("line 3: the point (100, 5) is outside the 100x80 picture")));
}

TEST(PointsFile, RandomTextGivesFinitePointsOrAnError) {
  constexpr std::string_view kAlphabet = "0123456789,,,;..\n\n\r\"\t -+exy";
  std::mt19937 random{1};
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = "x,y\n";
    for (auto length = random() % 16; length > 0; --length)
      text += kAlphabet[random() % kAlphabet.size()];
    try {
      for (const auto& [frame, id, x, y] : parse(text))
        ASSERT_TRUE(std::isfinite(x) && std::isfinite(y)) << text;
    } catch (const Error& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("p.csv"));
    }
  }
}

}  // namespace
}  // namespace flowtrack::test
