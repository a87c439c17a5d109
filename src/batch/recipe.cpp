#include "batch/recipe.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include "core/descriptor.hpp"
#include "core/fail.hpp"

namespace flowtrack::batch {
namespace {

uLong add_to_checksum(uLong sum, std::string_view bytes) {
  return crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

uLong checksum(std::span<const AddedPoint> points) {
  uLong sum = 0;
  for (const AddedPoint& point : points) {
    sum = add_to_checksum(sum, fmt::format("{} {} {} {}\n", point.frame, point.id, point.position.x,
                                           point.position.y));
  }
  return sum;
}

uLong checksum(std::span<const AddedObject> objects) {
  uLong sum = 0;
  for (const AddedObject& object : objects) {
    std::string line =
        fmt::format("{} {} {}", object.frame, object.id, static_cast<int>(object.shape));
    for (const Vec2 corner : object.corners) line += fmt::format(" {} {}", corner.x, corner.y);
    sum = add_to_checksum(sum, line + '\n');
  }
  return sum;
}

uLong checksum_of_names(const auto& marks, uLong sum = 0) {
  for (const auto& mark : marks) {
    if (!mark.name.empty()) sum = add_to_checksum(sum, fmt::format("{} {}\n", mark.id, mark.name));
  }
  return sum;
}

/// Of blocks spread over the file, so that resuming need not read whole archives.
uLong sampled_checksum(const std::filesystem::path& path, off_t size) {
  constexpr off_t kBlocks = 16;
  constexpr off_t kBlockBytes = 1 << 16;
  const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) fail("cannot open {}: {}", path.string(), errno_text());
  std::string block(kBlockBytes, '\0');
  uLong sum = 0;
  for (off_t i = 0; i < kBlocks; ++i) {
    const off_t start = std::max<off_t>(size - kBlockBytes, 0) * i / (kBlocks - 1);
    const auto bytes = pread(file.get(), block.data(), block.size(), start);
    if (bytes < 0) fail("cannot read {}: {}", path.string(), errno_text());
    sum = add_to_checksum(sum, std::string_view{block}.substr(0, bytes));
  }
  return sum;
}

Json values_of(const RunOptions& options, const OutputKind& kind) {
  Json values = to_json(options, kind.depends_on);
  if (kind.needs_points())
    values.update({{"points", checksum(options.added.points)},
                   {"objects", checksum(options.objects)},
                   {"mask", fingerprint(options.mask)}});
  if (kind.output == &Outputs::video) values["pin"] = fingerprint(options.pin);
  if (kind.output == &Outputs::video || kind.output == &Outputs::plot)
    values["names"] = checksum_of_names(options.objects, checksum_of_names(options.added.points));
  return values;
}

}  // namespace

Json fingerprint(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return {{"bytes", status.st_size},
          {"modified", status.st_mtim.tv_sec},
          {"modified_ns", status.st_mtim.tv_nsec},
          {"checksum", sampled_checksum(file, status.st_size)}};
}

bool is_same_fingerprint(const Json& stored, const Json& now) {
  return stored.is_object() && now.is_object() ? keys_that_differ(stored, now).empty()
                                               : stored == now;
}

Json keys_that_differ(const Json& values, const Json& defaults) {
  Json keys = Json::array();
  for (const auto& [key, value] : values.items()) {
    if (!defaults.contains(key) || defaults[key] != value) keys.push_back(key);
  }
  return keys;
}

Recipe::Recipe(const RunOptions& options, const OutputKind& kind)
    : values_(values_of(options, kind)),
      defaults_(values_of({}, kind)),
      preset_(options.tracker.anchors ? defaults_
                                      : values_of({.tracker = preset("classic")}, kind)) {}

Json Recipe::chosen() const { return keys_that_differ(values_, defaults_); }

bool Recipe::matches(const Json& values, const Json& chosen) const {
  for (const auto& [key, value] : values_.items()) {
    const bool is_default = value == defaults_[key];
    const bool same =
        !values.contains(key)  // an option that came later; names stood in points files before
            ? value == preset_[key] || key == "names"
            : is_same_fingerprint(values[key], value) ||
                  (is_default && std::find(chosen.begin(), chosen.end(), key) == chosen.end());
    if (!same) return false;
  }
  return true;
}

}  // namespace flowtrack::batch
