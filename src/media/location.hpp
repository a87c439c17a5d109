// What an INPUT argument means.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "flowtrack/media_options.hpp"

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

/// Whether frames from it come whether or not they are read, as far as its name tells.
inline bool is_live(const Location& location, const ReadOptions& options) {
  return options.realtime || location.kind == Location::Kind::camera ||
         location.kind == Location::Kind::url;
}

/// Those of its files that are frames: not `mask`, nor a folder's strays, of which it warns.
std::vector<std::filesystem::path> frames_of(const Location& images,
                                             const std::filesystem::path& mask);

Location image_list(std::vector<std::filesystem::path> files, const std::string& name);

bool is_image_name(const std::filesystem::path& file);
bool has_tiff_name(const std::filesystem::path& file);

}  // namespace flowtrack::media
