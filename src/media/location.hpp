// What an INPUT argument means.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace flowtrack::media {

struct Location {
  enum class Kind : std::uint8_t { file, pipe, images, demo, camera, url };

  Kind kind = Kind::file;
  std::string address;  ///< a path or URL; may hold a password
  std::string name;     ///< for messages and reports
  std::string stem;     ///< for the default output's name
  /// Every file that will be read, which no output may replace. Images stand in order.
  std::vector<std::filesystem::path> files;
};

/// An existing file wins over every other reading. Throws if there is nothing by that name.
Location locate(const std::string& argument);

Location image_list(std::vector<std::filesystem::path> files, const std::string& name);

bool is_image_name(const std::filesystem::path& file);
bool has_tiff_name(const std::filesystem::path& file);

/// Orders runs of digits by their value, so that f9 comes before f10.
bool natural_less(std::string_view a, std::string_view b);

}  // namespace flowtrack::media
