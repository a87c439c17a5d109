#include "batch/recipe.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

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

Json values_of(const Options& options, std::string_view kind) {
  const media::InputOptions& reading = options.run.reading;
  const media::EncoderOptions& encoding = options.run.encoding;
  const TrackOptions& track = options.track;
  Json values{
      {"start", reading.start}, {"duration", reading.duration.value_or(0)}, {"fps", reading.fps}};
  if (kind == "video" || kind == "flow") {
    values.update({{"codec", encoding.codec},
                   {"quality", encoding.quality.value_or(-1)},
                   {"speed", encoding.speed}});
  }
  if (kind == "flow")
    values.update({{"view", options.flow.view}, {"full_scale", options.flow.full_scale}});
  if (is_dense(kind)) return values;
  values.update(to_json(track.settings));
  for (const Setting& setting : all_settings()) {
    if (setting.is_drawing && kind != "video") values.erase(std::string{setting.key});
  }
  values.update({{"points", checksum(track.points.points)}, {"mask", fingerprint(track.mask)}});
  return values;
}

Json values_of_preset(std::string_view name, std::string_view kind) {
  Options options;
  options.track.settings = preset_settings(name);
  return values_of(options, kind);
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

Recipe::Recipe(const Options& options, std::string_view kind)
    : values_(values_of(options, kind)),
      defaults_(values_of_preset("accurate", kind)),
      preset_(options.track.settings.tracker.anchors ? defaults_
                                                     : values_of_preset("classic", kind)) {}

Json Recipe::chosen() const { return keys_that_differ(values_, defaults_); }

bool Recipe::matches(const Json& values, const Json& chosen) const {
  for (const auto& [key, value] : values_.items()) {
    const bool is_default = value == defaults_[key];
    const bool same =
        !values.contains(key)  // an option that came later
            ? value == preset_[key]
            : is_same_fingerprint(values[key], value) ||
                  (is_default && std::find(chosen.begin(), chosen.end(), key) == chosen.end());
    if (!same) return false;
  }
  return true;
}

}  // namespace flowtrack::batch
