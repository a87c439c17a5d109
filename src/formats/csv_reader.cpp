#include "formats/csv_reader.hpp"

#include "core/text.hpp"

namespace flowtrack {

bool CsvReader::next() {
  fields_.clear();
  while (fields_.empty() && !rest_.empty()) {
    line_ = next_line_;
    while (true) {
      fields_.push_back(read_field());
      if (rest_.empty() || skip_line_end()) break;
      rest_.remove_prefix(1);
    }
    while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
  }
  return !fields_.empty();
}

std::string CsvReader::read_field() {
  rest_.remove_prefix(
      std::min(rest_.find_first_not_of(delimiter_ == '\t' ? " " : " \t"), rest_.size()));
  std::string field;
  // Between quotes, a doubled quote stands for one. A quote that is never closed is just text.
  while (rest_.starts_with('"')) {
    const auto end = rest_.find('"', 1);
    if (end == std::string_view::npos) break;
    const std::string_view quoted = rest_.substr(1, end - 1);
    next_line_ += static_cast<int>(std::ranges::count(quoted, '\n'));
    rest_.remove_prefix(end + 1);
    field.append(quoted).append(rest_.starts_with('"') ? "\"" : "");
  }
  const std::string enders{delimiter_, '\n', '\r', delimiter_ == ' ' ? '\t' : '\n'};
  const std::string_view plain = rest_.substr(0, rest_.find_first_of(enders));
  rest_.remove_prefix(plain.size());
  field += plain;

  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  for (auto at = field.find(kNoBreakSpace); at != std::string::npos;
       at = field.find(kNoBreakSpace, at)) {
    field.replace(at, kNoBreakSpace.size(), " ");
  }
  return std::string{trim(field)};
}

bool CsvReader::skip_line_end() {
  if (rest_[0] != '\n' && rest_[0] != '\r') return false;
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  ++next_line_;
  return true;
}

}  // namespace flowtrack
