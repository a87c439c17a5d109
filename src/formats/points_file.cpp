#include "formats/points_file.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "formats/csv_reader.hpp"

namespace flowtrack {
namespace {

constexpr std::size_t kMaxRows = 1'000'000;
constexpr double kMaxWhole = 9007199254740992.0;  // 2^53

/// "# X (px)" and "x" are the same column.
std::string column_name(std::string_view heading) {
  return lower_case(trim(heading.substr(0, heading.find_first_of("([")), " #"));
}

bool is_header(const std::vector<std::string>& fields) {
  const auto has = [&](std::string_view name) {
    return std::ranges::count(fields, name, column_name) > 0;
  };
  return has("x") && has("y");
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

class PointsParser {
 public:
  PointsParser(std::string_view text, const std::string& source)
      : source_{source}, reader_{find_header(text, source)}, header_{reader_.fields()} {}

  std::vector<AddedPoint> parse() {
    const auto x = *column("x");
    const auto y = *column("y");
    const auto frame = column("frame");
    const auto id = column("id");
    std::vector<AddedPoint> points;
    while (reader_.next()) {
      const auto& fields = reader_.fields();
      if (fields[0].starts_with('#') || fields == header_) continue;
      if (fields.size() > header_.size()) {
        refuse(fmt::format(
            "it has {} values but the header has {}{}", fields.size(), header_.size(),
            reader_.delimiter() == ',' ? "; with decimal commas, separate the columns by semicolons"
                                       : ""));
      }
      if (points.size() == kMaxRows) refuse(fmt::format("there are more than {} points", kMaxRows));
      points.push_back({frame && !field(*frame).empty() ? whole_number(*frame) : 0,
                        id ? whole_number(*id) : std::ssize(points),
                        {static_cast<float>(number(x)), static_cast<float>(number(y))},
                        reader_.line()});
    }
    if (doubtful_line_ != 0 && !marks_decimals_) {
      fail(
          "{}, line {}: '{}' may have a decimal comma or a thousands separator; write it with a "
          "decimal point, or with another number of decimals",
          source_, doubtful_line_, doubtful_);
    }
    return points;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    fail("{}, line {}: {}", source_, reader_.line(), cause);
  }

  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const {
    if (std::ranges::count(header_, name, column_name) > 1)
      refuse(fmt::format("there are two columns named {}", name));
    const auto found = std::ranges::find(header_, name, column_name);
    return found == header_.end() ? std::nullopt
                                  : std::optional<std::size_t>{found - header_.begin()};
  }

  [[nodiscard]] std::string_view field(std::size_t column) const {
    return column < reader_.fields().size() ? reader_.fields()[column] : std::string_view{};
  }

  [[noreturn]] void refuse_value(std::size_t column, std::string_view wanted) const {
    constexpr std::size_t kLongestShown = 40;
    const std::string_view text =
        field(column).substr(0, std::min(field(column).find_first_of("\r\n"), kLongestShown));
    const std::string name = column_name(header_[column]);
    refuse(text.empty() ? name + " is missing"
                        : fmt::format("{} is '{}', which is not {}", name, text, wanted));
  }

  double number(std::size_t column) {
    std::string text{field(column).substr(field(column).starts_with('+') ? 1 : 0)};
    note_separator(text);
    std::ranges::replace(text, ',', '.');
    const double value = to_number(text).value_or(NAN);
    if (!(std::abs(value) <= kMaxWhole)) refuse_value(column, "a number");
    return value;
  }

  std::int64_t whole_number(std::size_t column) {
    const double value = number(column);
    if (value < 0 || value != std::floor(value) || could_be_thousands(field(column)))
      refuse_value(column, "a plain whole number from 0 up");
    return static_cast<std::int64_t>(value);
  }

  /// As in 1,234 or 12.000.
  static bool could_be_thousands(std::string_view text) {
    const auto mark = text.find_first_of(",.");
    return mark >= 1 && mark <= 3 && text.size() == mark + 4 && text[0] != '0';
  }

  /// 1,234 is a decimal only if some other value in the file shows that its commas mark decimals.
  void note_separator(std::string_view text) {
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

  const std::string& source_;
  CsvReader reader_;
  std::vector<std::string> header_;
  bool marks_decimals_ = false;
  int doubtful_line_ = 0;
  std::string doubtful_;
};

}  // namespace

AddedPoints parse_points(std::string_view text, const std::string& source) {
  std::vector<AddedPoint> points = PointsParser{text, source}.parse();
  if (points.empty()) fail("{} has a header but no points", source);
  const auto key = [](const AddedPoint& point) { return std::pair{point.frame, point.id}; };
  std::ranges::stable_sort(points, {}, key);
  if (const auto twin = std::ranges::adjacent_find(points, {}, key); twin != points.end()) {
    fail("{}, line {}: id {} already has a place in frame {}, on line {}", source, twin[1].line,
         twin->id, twin->frame, twin->line);
  }
  return {source, std::move(points)};
}

AddedPoints read_points(const std::filesystem::path& file) {
  constexpr std::size_t kMaxBytes = 128 << 20;
  return parse_points(read_text_file(file, kMaxBytes), file.string());
}

std::string AddedPoints::origin(const AddedPoint& point) const {
  return source.empty() ? fmt::format("points[{}]", point.line)
                        : fmt::format("{}, line {}", source, point.line);
}

void AddedPoints::check_inside(int width, int height) const {
  for (const AddedPoint& point : points) {
    const auto [x, y] = point.position;
    if (x < -0.5 || y < -0.5 || x > width - 0.5 || y > height - 0.5) {
      fail("{}: the point ({}, {}) is outside the {}x{} picture", origin(point), x, y, width,
           height);
    }
  }
}

}  // namespace flowtrack
