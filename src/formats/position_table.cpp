#include "formats/position_table.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace flowtrack {
namespace {

constexpr double kMaxWhole = 9007199254740992.0;  // 2^53

bool is_header(const std::vector<std::string>& fields) {
  const auto has = [&](Column column) {
    return std::ranges::any_of(
        fields, [&](const std::string& heading) { return meaning_of(heading).column == column; });
  };
  return has(Column::x) && has(Column::y);
}

/// A reader at the first row that names the columns x and y, with the delimiter that shows them.
CsvReader find_header(std::string_view text, const std::string& source) {
  constexpr int kMaxTitleRows = 100;
  for (const char delimiter : {',', ';', '\t', '|', ' '}) {
    CsvReader reader{text, delimiter};
    for (int row = 0; row < kMaxTitleRows && reader.next(); ++row) {
      if (is_header(reader.fields())) return reader;
    }
  }
  fail("{} has no header line with the columns x and y", source);
}

/// A spreadsheet's errors begin alike, but stand for a value.
bool is_comment(std::string_view text) {
  constexpr std::array kErrors{"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"};
  return text.starts_with('#') && std::ranges::count(kErrors, text) == 0;
}

/// As in 1,234 or 12.000.
bool could_be_thousands(std::string_view text) {
  const auto mark = text.find_first_of(",.");
  return mark >= 1 && mark <= 3 && text.size() == mark + 4 && text[0] != '0';
}

/// As 12, 12.000 or f0012.png.
bool may_name_a_frame(std::string_view text) {
  const std::optional<double> value = to_number(text);
  if (value) return *value >= 0 && *value == std::floor(*value);
  const auto point = text.rfind('.');
  return point != std::string_view::npos && point > 0 && is_digit(text[point - 1]) &&
         is_letter(text.back());
}

}  // namespace

PositionTable::PositionTable(std::string_view text, std::string source)
    : source_{std::move(source)}, reader_{find_header(text, source_)}, header_{reader_.fields()} {
  find_columns();
  for (const Column axis : {Column::x, Column::y})
    require_pixels(columns_[axis], unit_in(header_[columns_[axis]]));
}

void PositionTable::find_columns() {
  std::map<Column, std::multimap<int, std::size_t>> ranked;
  for (std::size_t i = 0; i < header_.size(); ++i) {
    const auto [column, rank] = meaning_of(header_[i]);
    if (column == Column::moment) {
      moments_.push_back(i);
    } else if (column == Column::name) {
      columns_.emplace(column, i);
      maybe_frames_.push_back(i);  // it may be that of an image
    } else if (column != Column::other) {
      ranked[column].emplace(rank, i);
    } else if (!header_[i].empty()) {
      maybe_frames_.push_back(i);
    }
  }
  for (const auto& [column, places] : ranked) {
    const auto [rank, place] = *places.begin();
    if (places.count(rank) > 1)
      refuse(fmt::format("there are two columns named {} or {}", header_[place],
                         header_[std::next(places.begin())->second]));
    columns_[column] = place;
  }
  // TrackMate's ID is the spot's.
  const bool is_trackmate =
      has(Column::track) && lower_case(header_[columns_[Column::x]]) == "position_x";
  if (has(Column::id)) columns_.erase(is_trackmate ? Column::id : Column::track);
}

bool PositionTable::next() {
  while (reader_.next()) {
    const auto& fields = reader_.fields();
    if (is_comment(fields[0]) || fields == header_ || (rows_ == 0 && is_subheading())) continue;
    if (fields.size() > header_.size()) {
      refuse(fmt::format("it has {} values but the header has {}{}", fields.size(), header_.size(),
                         reader_.delimiter() == ','
                             ? "; with decimal commas, separate the columns by semicolons"
                             : ""));
    }
    if (rows_++ == 0 && has(Column::frame) && counts_frames_from_one()) first_frame_ = 1;
    std::erase_if(maybe_frames_,
                  [&](std::size_t column) { return !may_name_a_frame(field(column)); });
    return true;
  }
  if (doubtful_line_ != 0 && !marks_decimals_) {
    fail(
        "{}, line {}: '{}' may have a decimal comma or a thousands separator; write it with a "
        "decimal point, or with another number of decimals",
        source_, doubtful_line_, doubtful_);
  }
  return false;
}

/// Fiji's results do. They are known by row numbers under a blank heading, or by their slices.
bool PositionTable::counts_frames_from_one() const {
  const std::string& heading = header_[columns_.at(Column::frame)];
  const bool is_fijis = heading == "Frame" && header_[columns_.at(Column::x)].starts_with('X') &&
                        ((header_[0].empty() && field(0) == "1") || has(Column::slice));
  const std::string note = unit_in(heading);
  return is_fijis || note == "1-based" || note == "from 1";
}

std::vector<std::string> PositionTable::columns_that_may_be_frames() const {
  std::vector<std::string> headings;
  for (const std::size_t column : maybe_frames_) headings.push_back(header_[column]);
  return has(Column::frame) || has(Column::slice) ? std::vector<std::string>{} : headings;
}

/// A row of units, or of other names for the columns, of which TrackMate has two.
bool PositionTable::is_subheading() const {
  const bool has_digit = std::ranges::any_of(reader_.fields(), [](const std::string& text) {
    return std::ranges::any_of(text, is_digit);
  });
  return std::ranges::all_of(std::array{Column::x, Column::y}, [&](Column axis) {
    const std::string_view text = field(columns_.at(axis));
    const std::string unit =
        text.find_first_of("([") != std::string_view::npos ? unit_in(text) : lower_case(text);
    require_pixels(columns_.at(axis), unit);
    return is_pixel_unit(unit) || (unit == "-" && !has_digit) || meaning_of(text).column == axis;
  });
}

void PositionTable::require_pixels(std::size_t column, std::string_view unit) const {
  if (!is_length_unit(unit)) return;
  refuse(fmt::format("{} is in {}, but positions must be in pixels; export them without a scale",
                     header_[column], unit));
}

std::int64_t PositionTable::frame() {
  for (const auto& [column, first] : {std::pair{Column::frame, first_frame_}, {Column::slice, 1}}) {
    if (has(column))
      return field(columns_[column]).empty() ? 0 : whole_number(columns_[column], first) - first;
  }
  for (const std::size_t column : moments_) {
    if (field(column).find_first_of("123456789") == std::string_view::npos) continue;
    refuse(fmt::format(
        "the column '{}' may tell when a point is there, but not as a frame's number; add a "
        "column 'frame' that counts from 0, or remove this one",
        header_[column]));
  }
  return 0;
}

Vec2 PositionTable::position() {
  return {static_cast<float>(number(columns_[Column::x])),
          static_cast<float>(number(columns_[Column::y]))};
}

std::optional<std::int64_t> PositionTable::id() {
  if (has(Column::id)) return whole_number(columns_[Column::id]);
  if (has(Column::track) && to_number(track_name())) return whole_number(columns_[Column::track]);
  return std::nullopt;
}

std::string PositionTable::track_name() const {
  const std::string_view name = has(Column::track) ? field(columns_.at(Column::track)) : "";
  return std::string{name == "None" || name == "-1" || lower_case(name) == "nan" ? "" : name};
}

std::string PositionTable::name() const {
  if (has(Column::name)) return std::string{field(columns_.at(Column::name))};
  return to_number(track_name()) ? "" : track_name();
}

bool PositionTable::is_visible() const {
  if (!has(Column::visible) && !has(Column::hidden)) return true;
  const std::size_t column = columns_.at(has(Column::visible) ? Column::visible : Column::hidden);
  std::string word = lower_case(field(column));
  std::ranges::replace(word, ',', '.');
  const bool yes = to_number(word) == 1 || word == "true" || word == "yes";
  if (!yes && to_number(word) != 0 && word != "false" && word != "no")
    refuse_value(column, "0 or 1");
  return yes == has(Column::visible);
}

void PositionTable::refuse(std::string_view cause) const {
  fail("{}, line {}: {}", source_, reader_.line(), cause);
}

std::string_view PositionTable::field(std::size_t column) const {
  return column < reader_.fields().size() ? reader_.fields()[column] : std::string_view{};
}

void PositionTable::refuse_value(std::size_t column, std::string_view wanted) const {
  constexpr std::size_t kLongestShown = 40;
  const std::string_view text =
      field(column).substr(0, std::min(field(column).find_first_of("\r\n"), kLongestShown));
  refuse(text.empty() ? header_[column] + " is missing"
                      : fmt::format("{} is '{}', which is not {}", header_[column], text, wanted));
}

double PositionTable::number(std::size_t column) {
  std::string text{field(column).substr(field(column).starts_with('+') ? 1 : 0)};
  note_separator(text);
  std::ranges::replace(text, ',', '.');
  const double value = to_number(text).value_or(NAN);
  if (!(std::abs(value) <= kMaxWhole)) refuse_value(column, "a number");
  return value;
}

std::int64_t PositionTable::whole_number(std::size_t column, int least) {
  const double value = number(column);
  // 6.000 is how Fiji writes a whole number, as its other values show.
  const bool is_padded = field(column).ends_with(".000") &&
                         field(columns_[Column::x]).find('.') != std::string_view::npos;
  if (value < least || value != std::floor(value) ||
      (could_be_thousands(field(column)) && !is_padded))
    refuse_value(column, fmt::format("a plain whole number from {} up", least));
  return static_cast<std::int64_t>(value);
}

/// 1,234 is a decimal only if some other value in the file shows that its commas mark decimals.
void PositionTable::note_separator(std::string_view text) {
  const auto comma = text.find(',');
  if (comma == std::string_view::npos) return;
  // No picture is 100,000 pixels wide, so 123,456 can only be a decimal.
  if (!could_be_thousands(text) || comma == 3) {
    marks_decimals_ = true;
  } else if (doubtful_line_ == 0) {
    doubtful_line_ = reader_.line();
    doubtful_ = text;
  }
}

}  // namespace flowtrack
