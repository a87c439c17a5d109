#pragma once

#include <filesystem>
#include <string>

namespace flowtrack {

/// A UTF-8 file's text, without its byte-order mark. A pipe will do.
std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes);

}  // namespace flowtrack
