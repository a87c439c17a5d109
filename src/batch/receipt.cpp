#include "batch/receipt.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <zlib.h>

#include <fstream>

#include "core/fail.hpp"

namespace flowtrack::batch {
namespace {

namespace fs = std::filesystem;

constexpr int kFormatVersion = 1;
constexpr const char* kStateFolder = ".flowtrack";

/// Size and time of change, as `make` and `rsync` go by. Null if there is no such file.
Json stamp_of(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return {};
  return {{"bytes", status.st_size},
          {"modified", status.st_mtim.tv_sec},
          {"modified_ns", status.st_mtim.tv_nsec}};
}

std::uintmax_t bytes_in(const fs::path& output) {
  std::error_code missing;
  if (!fs::is_directory(output)) return fs::file_size(output, missing);
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::directory_iterator{output})
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  return bytes;
}

uLong checksum(std::span<const AddedPoint> points) {
  uLong sum = 0;
  for (const AddedPoint& point : points) {
    const std::string row =
        fmt::format("{} {} {} {}\n", point.frame, point.id, point.position.x, point.position.y);
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(row.data()), row.size());
  }
  return sum;
}

}  // namespace

Receipt::Receipt(const Options& options, const Item& item)
    : options_{options},
      item_{item},
      file_{(options.out_dir / kStateFolder / item.name) += ".json"},
      input_(stamp_of(item.input)),
      stored_(Json::parse(std::ifstream{file_}, nullptr, false)) {
  if (!stored_.is_object() || !stored_["outputs"].is_object())
    stored_ = {{"format_version", kFormatVersion}, {"outputs", Json::object()}};
  if (stored_["format_version"] != kFormatVersion)
    fail("{} was written by a newer flowtrack", file_.string());
}

/// All that decides this output's content. Hardware doesn't, so a batch may move between machines.
Json Receipt::recipe(const std::string& kind) const {
  const media::InputOptions& reading = options_.run.reading;
  const media::EncoderOptions& encoding = options_.run.encoding;
  const TrackOptions& track = options_.track;
  Json recipe{
      {"start", reading.start}, {"duration", reading.duration.value_or(0)}, {"fps", reading.fps}};
  if (kind == "video" || kind == "flow") {
    recipe.update({{"codec", encoding.codec},
                   {"quality", encoding.quality.value_or(-1)},
                   {"speed", encoding.speed}});
  }
  if (kind == "flow")
    recipe.update({{"view", options_.flow.view}, {"full_scale", options_.flow.full_scale}});
  if (is_dense(kind)) return recipe;
  recipe.update(to_json(track.settings));
  for (const Setting& setting : all_settings()) {
    if (setting.is_drawing && kind != "video") recipe.erase(std::string{setting.key});
  }
  recipe.update({{"points", checksum(track.points.points)}, {"mask", stamp_of(track.mask)}});
  return recipe;
}

std::vector<std::string> Receipt::missing() const {
  std::vector<std::string> kinds;
  for (const std::string& kind : options_.outputs) {
    const fs::path output = output_path(options_, item_, kind);
    const Json entry = stored_["outputs"].value(kind, Json::object());
    const bool same_input = entry.value("input", Json{}) == input_;
    const bool same_options = entry.value("options", Json{}) == recipe(kind);
    const bool exists = fs::exists(output);
    if (exists && same_input && same_options && entry.value("bytes", Json{}) == bytes_in(output))
      continue;
    // A file that is too short was cut off, but one that has grown holds somebody's work.
    const bool grown = exists && entry.contains("bytes") && entry["bytes"] < bytes_in(output);
    if (grown && same_input && same_options && !options_.run.overwrite) {
      fail("{} has been changed; pass --overwrite to replace it", output.string());
    }
    if (exists && !(same_input && same_options) && !options_.run.overwrite) {
      fail("{} {}; pass --overwrite to replace it", output.string(),
           entry.empty() ? "exists"
           : same_input  ? "was made with other options"
                         : "was made from another input, or before this one changed");
    }
    kinds.push_back(kind);
  }
  return kinds;
}

void Receipt::claim(const std::vector<std::string>& kinds) {
  for (const std::string& kind : kinds)
    stored_["outputs"][kind] = {{"input", input_}, {"options", recipe(kind)}};
  save();
}

void Receipt::confirm(const std::vector<std::string>& kinds, const Json& report) {
  for (const std::string& kind : kinds)
    stored_["outputs"][kind]["bytes"] = bytes_in(output_path(options_, item_, kind));
  // Of a file's two runs, the tracker's has more to say.
  if (!is_dense(kinds.front()) || std::ranges::all_of(options_.outputs, is_dense))
    stored_["report"] = report;
  save();
}

void Receipt::save() const {
  fs::create_directories(file_.parent_path());
  OutputFile file{file_, true};
  file.write(to_text(stored_));
  file.commit();
}

Descriptor claim_out_dir(const fs::path& out_dir) {
  std::error_code error;
  fs::create_directories(out_dir / kStateFolder, error);
  if (error) fail("cannot write {}: {}", out_dir.string(), error.message());
  Descriptor lock{
      open((out_dir / kStateFolder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
  if (!lock) fail("cannot write {}: {}", out_dir.string(), errno_text());
  // Some cluster file systems have no locks; that is no reason to refuse them.
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail("another batch is at work in {}", out_dir.string());

  std::vector<fs::path> stale;
  for (const auto& entry :
       fs::recursive_directory_iterator{out_dir, fs::directory_options::skip_permission_denied}) {
    if (is_abandoned_output(entry.path())) stale.push_back(entry.path());
  }
  for (const fs::path& path : stale) fs::remove_all(path, error);
  return lock;
}

}  // namespace flowtrack::batch
