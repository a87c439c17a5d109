#include "core/text_file.hpp"

#include <array>
#include <fstream>

#include "core/fail.hpp"

namespace flowtrack {

std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes) {
  std::ifstream stream{file, std::ios::binary};
  std::string text;
  for (std::array<char, 1 << 16> block{}; stream;) {
    stream.read(block.data(), block.size());
    text.append(block.data(), stream.gcount());
    if (text.size() > max_bytes)
      fail("{} is over the limit of {} MiB", file.string(), max_bytes >> 20);
  }
  if (!stream.eof()) fail("cannot read {}: {}", file.string(), errno_text());
  if (text.find('\0') != std::string::npos) {
    fail("{} is not UTF-8 text; if it is a spreadsheet or UTF-16, save it as UTF-8", file.string());
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

}  // namespace flowtrack
