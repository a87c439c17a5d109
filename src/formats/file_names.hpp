#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace flowtrack {

/// In any letter case; `extension` is in lower case, with its dot.
bool has_extension(const std::filesystem::path& name, std::string_view extension);

/// Throws UsageError if `name` promises another format than those of `extensions`, in which
/// `content` is written. No extension, or one such as .txt, promises none.
void check_format_of_name(const std::filesystem::path& name, std::string_view content,
                          const std::vector<std::string_view>& extensions);

}  // namespace flowtrack
