#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace flowtrack {

/// Splits delimited text into rows. Fields may be quoted, and lines end in LF, CRLF or CR.
class CsvReader {
 public:
  /// With a space for `delimiter`, any run of blanks is one.
  CsvReader(std::string_view text, char delimiter) : rest_{text}, delimiter_{delimiter} {}

  /// Moves to the next row that is not blank. Returns false at the end.
  bool next();

  /// Trimmed, and without the empty ones at the end.
  [[nodiscard]] const std::vector<std::string>& fields() const { return fields_; }
  /// Where the row starts, from 1.
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] char delimiter() const { return delimiter_; }

 private:
  std::string read_field();
  bool skip_line_end();

  std::string_view rest_;
  char delimiter_;
  std::vector<std::string> fields_;
  int line_ = 0;
  int next_line_ = 1;
};

}  // namespace flowtrack
