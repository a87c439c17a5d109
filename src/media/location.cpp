#include "media/location.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <regex>

#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "media/camera.hpp"
#include "media/image_order.hpp"

namespace flowtrack::media {
namespace {

namespace fs = std::filesystem;
using Kind = Location::Kind;

std::vector<fs::path> list_folder(const fs::path& folder, const auto& wanted) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator{folder.empty() ? "." : folder, error}) {
    if (wanted(entry.path().filename().string()) && !entry.is_directory())
      files.push_back(folder / entry.path().filename());
  }
  if (error) fail("cannot read {}: {}", folder.string(), error.message());
  sort_images(files);
  return files;
}

/// The files that a name such as f%04d.png stands for, whatever number they start at.
std::optional<std::vector<fs::path>> expand_pattern(const fs::path& pattern) {
  static const std::regex kPattern{R"(((?:[^%]|%%)*)%(\d{0,2})d((?:[^%]|%%)*))"};
  static const std::regex kPercent{"%%"};
  const std::string name = pattern.filename().string();
  std::smatch parts;
  if (name.size() > NAME_MAX || !std::regex_match(name, parts, kPattern)) return std::nullopt;
  const std::string prefix = std::regex_replace(parts.str(1), kPercent, "%");
  const std::string suffix = std::regex_replace(parts.str(3), kPercent, "%");
  const std::size_t width = std::max(static_cast<int>(to_number(parts.str(2)).value_or(0)), 1);
  return list_folder(pattern.parent_path(), [&](std::string_view file) {
    if (file.size() < prefix.size() + width + suffix.size() || !file.starts_with(prefix) ||
        !file.ends_with(suffix))
      return false;
    const auto number = file.substr(prefix.size(), file.size() - prefix.size() - suffix.size());
    return number.find_first_not_of(kDigits) == std::string_view::npos &&
           (number.size() == width || number[0] != '0');
  });
}

bool is_stream_url(std::string_view text) {
  constexpr std::array kSchemes{"rtsp", "rtsps", "rtp", "rtmp", "rtmps",
                                "http", "https", "udp", "tcp",  "srt"};
  const auto end = text.find("://");
  return end != std::string_view::npos &&
         std::ranges::count(kSchemes, lower_case(text.substr(0, end))) > 0;
}

Location locate_existing(const std::string& argument, fs::file_status status) {
  const fs::path path{argument};
  if (fs::is_directory(status)) {
    Location images = image_list(
        list_folder(path, [](const std::string& name) { return is_image_name(name); }), argument);
    images.stem = fs::canonical(path).filename().string();
    return images;
  }
  const Kind kind = fs::is_regular_file(status) ? Kind::file
                    : is_camera(path)           ? Kind::camera
                                                : Kind::pipe;
  if (kind == Kind::file && fs::file_size(path) == 0) fail("{} is empty", argument);
  return {kind, argument, argument, path.stem().string(), {path}};
}

}  // namespace

Location locate(const std::string& argument) {
  std::error_code error;
  if (const auto status = fs::status(argument, error); fs::exists(status))
    return locate_existing(argument, status);
  if (argument == "-") return {Kind::pipe, "-", "standard input", "stdin", {"/dev/stdin"}};
  if (argument == "demo") return {Kind::demo, argument, argument, argument, {}};
  if (argument == "camera" || argument.starts_with("/dev/video")) {
    const std::string device = find_camera(argument);
    return {Kind::camera, device, device, "camera", {device}};
  }
  const std::string name = looks_like_url(argument) ? without_secrets(argument) : argument;
  if (is_stream_url(argument)) return {Kind::url, argument, name, "stream", {}};
  std::error_code no_folder;
  if (!looks_like_url(argument) || fs::is_directory(fs::path{argument}.parent_path(), no_folder)) {
    if (auto files = expand_pattern(argument)) return image_list(*std::move(files), argument);
  }
  fail("cannot open {}: {}", name, error.message());
}

std::vector<fs::path> frames_of(const Location& images, const fs::path& mask) {
  std::vector<fs::path> files = images.files;
  std::erase_if(files,
                [&](const fs::path& file) { return !mask.empty() && is_same_file(file, mask); });
  std::error_code unreadable;
  if (!fs::is_directory(images.address, unreadable)) return files;
  for (const fs::path& stray : take_strays(files))
    log().warn("{} is left out, as it has no number like the other images", stray.string());
  if (const auto starts = starts_of_series(files); starts.size() > 1) {
    log().warn(
        "{} holds several series, such as those of {} and {}, which are taken as one; a pattern "
        "like f%04d.png picks one",
        images.name, starts[0].filename().string(), starts[1].filename().string());
  }
  return files;
}

Location image_list(std::vector<fs::path> files, const std::string& name) {
  if (files.empty()) fail("there are no images in {}", name);
  const std::string stem = files.front().stem().string();
  return {Kind::images, name, name, stem, std::move(files)};
}

bool is_image_name(const fs::path& file) {
  constexpr std::array kExtensions{".png", ".jpg", ".jpeg", ".bmp",  ".webp", ".pgm",
                                   ".ppm", ".pnm", ".pbm",  ".pam",  ".tga",  ".exr",
                                   ".dpx", ".jp2", ".jxl",  ".avif", ".qoi"};
  return !file.filename().string().starts_with('.') &&
         (has_tiff_name(file) ||
          std::ranges::count(kExtensions, lower_case(file.extension().string())) > 0);
}

bool has_tiff_name(const fs::path& file) {
  constexpr std::array kExtensions{".tif", ".tiff", ".btf", ".tf8"};
  return std::ranges::count(kExtensions, lower_case(file.extension().string())) > 0;
}

}  // namespace flowtrack::media
