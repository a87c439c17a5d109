#include "formats/points_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/text_file.hpp"
#include "formats/position_table.hpp"

namespace flowtrack {
namespace {

constexpr std::size_t kMaxRows = 1'000'000;

std::vector<AddedPoint> read_rows(PositionTable& table) {
  std::vector<AddedPoint> points;
  std::vector<std::pair<std::size_t, std::string>> unnumbered;
  std::int64_t next_id = 0;
  while (table.next()) {
    if (points.size() == kMaxRows)
      table.refuse(fmt::format("there are more than {} points", kMaxRows));
    const std::optional<std::int64_t> id = table.id();
    if (!id) unnumbered.emplace_back(points.size(), table.track_name());
    next_id = std::max(next_id, id.value_or(-1) + 1);
    points.push_back({table.frame(), id.value_or(0), table.position(), table.line(), table.name()});
  }
  std::map<std::string, std::int64_t> named;
  for (const auto& [row, name] : unnumbered) {
    points[row].id = name.empty() ? next_id : named.try_emplace(name, next_id).first->second;
    next_id = std::max(next_id, points[row].id + 1);
  }
  return points;
}

}  // namespace

AddedPoints in_order(AddedPoints added) {
  for (int index = 0; AddedPoint & point : added.points) {
    if (added.source.empty()) point.line = index++;
    if (point.frame < 0) fail("{}: there is no frame {}", where_given(added, point), point.frame);
  }
  const auto key = [](const AddedPoint& point) { return std::pair{point.frame, point.id}; };
  std::ranges::stable_sort(added.points, {}, key);
  if (const auto twin = std::ranges::adjacent_find(added.points, {}, key);
      twin != added.points.end()) {
    const std::string first =
        !twin->given.empty()
            ? "from " + twin->given
            : fmt::format("{} {}", added.source.empty() ? "at index" : "on line", twin->line);
    fail("{}: id {} already has a place in frame {}, {}", where_given(added, twin[1]), twin->id,
         twin->frame, first);
  }
  return added;
}

AddedPoints parse_points(std::string_view text, const std::string& source) {
  PositionTable table{text, source};
  std::vector<AddedPoint> points = read_rows(table);
  if (points.empty()) fail("{} has a header but no points", source);
  AddedPoints added = in_order({std::move(points), source});
  if (const auto unknown = table.columns_that_may_be_frames(); !unknown.empty()) {
    log().warn("{}: all points start in frame 0; if '{}' tells their frames, name it 'frame'",
               source, fmt::join(unknown, "' or '"));
  }
  return added;
}

AddedPoints read_points(const std::filesystem::path& file) {
  constexpr std::size_t kMaxBytes = 128 << 20;
  return parse_points(read_text_file(file, kMaxBytes), file.string());
}

std::string where_given(const AddedPoints& added, const AddedPoint& point) {
  if (!point.given.empty()) return point.given;
  return added.source.empty() ? fmt::format("points[{}]", point.line)
                              : fmt::format("{}, line {}", added.source, point.line);
}

void check_inside(const AddedPoints& added, int width, int height) {
  for (const AddedPoint& point : added.points) {
    const auto [x, y] = point.position;
    if (!(x >= -0.5 && y >= -0.5 && x <= width - 0.5 && y <= height - 0.5)) {
      fail("{}: the point ({}, {}) is outside the {}x{} picture", where_given(added, point), x, y,
           width, height);
    }
  }
}

}  // namespace flowtrack
