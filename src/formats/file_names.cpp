#include "formats/file_names.hpp"

#include <fmt/ranges.h>

#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace flowtrack {
namespace {

bool promises_a_format(std::string_view extension) {
  constexpr std::array kNeutral{".txt",  ".dat", ".log",  ".out", ".tmp",
                                ".part", ".new", ".fifo", ".pipe"};
  constexpr std::size_t kOfMktemp = 11;  // tmp.XXXXXXXXXX
  return std::ranges::any_of(extension, is_letter) && extension.size() != kOfMktemp &&
         std::ranges::count(kNeutral, extension) == 0;
}

}  // namespace

bool has_extension(const std::filesystem::path& name, std::string_view extension) {
  return lower_case(name.extension().string()) == extension;
}

void check_format_of_name(const std::filesystem::path& name, std::string_view content,
                          const std::vector<std::string_view>& extensions) {
  const std::string extension = lower_case(name.extension().string());
  if (promises_a_format(extension) && std::ranges::count(extensions, extension) == 0) {
    fail<UsageError>("{}: flowtrack does not write {} as {}; end the name in {}", name.string(),
                     content, extension, fmt::join(extensions, " or "));
  }
}

}  // namespace flowtrack
