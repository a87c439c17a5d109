#include "formats/truth_file.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text_file.hpp"
#include "formats/position_table.hpp"

namespace flowtrack {

std::vector<TrueTrack> read_truth(const std::filesystem::path& file) {
  constexpr std::size_t kMaxBytes = 512 << 20;
  const std::string text = read_text_file(file, kMaxBytes);
  PositionTable table{text, file.string()};
  if (!(table.has(Column::frame) || table.has(Column::slice)) ||
      !(table.has(Column::id) || table.has(Column::track)))
    table.refuse("the truth needs the columns frame, id, x and y, and may have visible");
  std::map<std::pair<std::optional<std::int64_t>, std::string>, TrueTrack> by_id;
  while (table.next()) {
    const std::optional<std::int64_t> id = table.id();
    if (!id && table.track_name().empty()) continue;
    const std::int64_t frame = table.frame();
    const auto position = table.is_visible() ? std::optional{table.position()} : std::nullopt;
    if (!by_id[{id, id ? "" : table.track_name()}].emplace(frame, position).second)
      table.refuse(fmt::format("that point already has a row for frame {}", frame));
  }
  std::vector<TrueTrack> tracks;
  for (auto& [id, track] : by_id) {
    track.erase(track.begin(), std::ranges::find_if(
                                   track, [](const auto& row) { return row.second.has_value(); }));
    if (!track.empty()) tracks.push_back(std::move(track));
  }
  if (std::ranges::all_of(tracks, [](const TrueTrack& track) { return track.size() == 1; }))
    fail("{} has no row after a point's first visible one, so there is nothing to score",
         file.string());
  return tracks;
}

}  // namespace flowtrack
