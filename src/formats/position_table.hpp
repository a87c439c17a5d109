#pragma once

#include <map>

#include "flowtrack/frame.hpp"
#include "formats/csv_reader.hpp"
#include "formats/headings.hpp"

namespace flowtrack {

/// The rows of a CSV file of positions in a video. docs/formats.md describes what it may look like.
/// Whatever fails throws an Error that names the line and the cause.
class PositionTable {
 public:
  /// `text` must outlive it.
  PositionTable(std::string_view text, std::string source);

  /// Returns false after the last row.
  bool next();

  [[nodiscard]] bool has(Column column) const { return columns_.contains(column); }
  [[nodiscard]] int line() const { return reader_.line(); }
  /// From 0.
  std::int64_t frame();
  Vec2 position();
  /// Nothing if the row has none, or only a `track_name`.
  std::optional<std::int64_t> id();
  /// Empty if the row is of no track.
  [[nodiscard]] std::string track_name() const;
  /// What to call it; empty if it has only a number.
  [[nodiscard]] std::string name() const;
  /// True unless a column says otherwise.
  [[nodiscard]] bool is_visible() const;

  /// Where no column is known to give the frame: those whose values so far could.
  [[nodiscard]] std::vector<std::string> columns_that_may_be_frames() const;

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  void find_columns();
  [[nodiscard]] bool counts_frames_from_one() const;
  [[nodiscard]] bool is_subheading() const;
  void require_pixels(std::size_t column, std::string_view unit) const;
  [[nodiscard]] std::string_view field(std::size_t column) const;
  [[noreturn]] void refuse_value(std::size_t column, std::string_view wanted) const;
  double number(std::size_t column);
  std::int64_t whole_number(std::size_t column, int least = 0);
  void note_separator(std::string_view text);

  std::string source_;
  CsvReader reader_;
  std::vector<std::string> header_;
  std::map<Column, std::size_t> columns_;
  std::vector<std::size_t> moments_;
  std::vector<std::size_t> maybe_frames_;  ///< columns of no known meaning
  std::size_t rows_ = 0;
  int first_frame_ = 0;  ///< as the column `frame` counts
  bool marks_decimals_ = false;
  int doubtful_line_ = 0;
  std::string doubtful_;
};

}  // namespace flowtrack
