#include <random>

#include "formats/table_writer.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

std::string written(decltype(make_tracks_csv) make, const TrackedFrame& frame) {
  const Scratch here;
  OutputFile file{here / "out", false};
  const auto writer = make(file, false);
  writer->write(frame);
  writer->finish();
  file.commit();
  return here.read("out");
}

TEST(TracksCsv, PrintsNumbersAsPrintfDoes) {
  std::mt19937_64 random{1};
  TrackedFrame frame{12, 0.4};
  std::string expected = "frame,time,id,x,y,vx,vy,quality\n";
  for (int row = 0; row < 20'000; ++row) {
    const auto x = static_cast<float>(random() % 7000 * 7 + 1) / 7 * (row % 2 == 0 ? 1.F : -0.01F);
    const auto id = static_cast<std::int64_t>(random() >> (11 + row % 53));
    frame.tracks.push_back({id, {x, 1e7F}, {-0.0001F, 999.9996F}, 1});
    if (std::fmod(std::abs(x) * 1000.0, 1) == 0.5) {  // printf takes a tie to the even digit
      frame.tracks.pop_back();
      continue;
    }
    expected += fmt::format("12,0.400000,{},{:.3f},10000000.000,0.000,1000.000,1.000\n", id, x);
  }
  EXPECT_TRUE(written(make_tracks_csv, frame) == expected);
}

TEST(EventsCsv, NamesEachEvent) {
  EXPECT_EQ(
      written(make_events_csv,
              {3, 0.1, {}, {{7, EventKind::born}, {8, EventKind::left}, {9, EventKind::removed}}}),
      "frame,time,id,event\n3,0.100000,7,born\n3,0.100000,8,left\n3,0.100000,9,removed\n");
}

}  // namespace
}  // namespace flowtrack::test
