#include "batch/receipt.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cstring>
#include <fstream>

#include "batch/recipe.hpp"
#include "core/fail.hpp"
#include "core/output_file.hpp"

namespace flowtrack::batch {
namespace {

namespace fs = std::filesystem;

constexpr int kFormatVersion = 1;
constexpr const char* kStateFolder = ".flowtrack";

fs::path receipt_path(const fs::path& out_dir, const fs::path& name) {
  return (out_dir / kStateFolder / name) += ".json";
}

std::uintmax_t bytes_in(const fs::path& output) {
  std::error_code missing;
  if (!fs::is_directory(output)) return fs::file_size(output, missing);
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::directory_iterator{output})
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  return bytes;
}

/// Version 0.1 wrote no version, no chosen keys and no checksum, and a view by its number.
void migrate(Json& entry, const Json& report) {
  static const Json kDefaults = Json::parse(R"({
    "start": 0, "duration": 0, "fps": 0, "codec": "", "quality": -1, "speed": "", "view": "colour",
    "full_scale": 0, "max_points": 500, "min_distance": 0, "corner_quality": 0.0005, "window": 21,
    "levels": 0, "iterations": 15, "epsilon": 0.02, "blur": 0.7, "backward_limit": 1,
    "anchors": true, "patience": 300, "colour": "direction", "trail": -1, "point_size": 0,
    "caption": false, "points": 0, "mask": null})");
  // No reference into the entry is kept, as a new key moves the others.
  if (const Json view = entry["options"].value("view", Json{}); view.is_number())
    entry["options"]["view"] = std::array{"colour", "arrows", "both"}.at(view);
  if (entry.contains("version")) return;
  entry["version"] = "0.1";
  entry["chosen"] = keys_that_differ(entry.at("options"), kDefaults);
  // The report names the input, and where that is still there, it tells itself from a twin.
  const Json named = fingerprint(report.is_object() ? report.value("input", "") : "");
  if (is_same_fingerprint(entry["input"], named)) entry["input"] = named;
}

}  // namespace

Receipt::Receipt(const Options& options, const Item& item)
    : options_{options},
      item_{item},
      file_{receipt_path(options.out_dir, item.name)},
      input_(fingerprint(item.input)),
      stored_(Json::parse(std::ifstream{file_}, nullptr, false)) {
  if (!stored_.is_object() || !stored_["outputs"].is_object())
    stored_ = {{"format_version", kFormatVersion}, {"outputs", Json::object()}};
  if (stored_["format_version"] != kFormatVersion)
    fail("{} was written by a newer flowtrack", file_.string());
  for (Json& entry : stored_["outputs"]) migrate(entry, report());
}

Json Receipt::entry(const std::string& kind) const {
  return stored_["outputs"].value(kind, Json::object());
}

Json Receipt::warnings(const std::string& kind) const {
  return entry(kind).value("warnings", Json::array());
}

bool Receipt::is_older(const std::string& kind) const {
  return strverscmp(entry(kind).value("version", FLOWTRACK_VERSION).c_str(), FLOWTRACK_VERSION) < 0;
}

const char* Receipt::objection_to(const std::string& kind) const {
  const Json made = entry(kind);
  if (made.empty()) return "exists";
  if (!is_same_fingerprint(made.at("input"), input_))
    return "was made from another input, or before this one changed";
  if (!Recipe{options_.run, output_kind(kind)}.matches(made.at("options"), made.at("chosen")))
    return "was made with other options";
  // Outputs appear whole, so any other size is somebody's work, unless a crash has left nothing.
  const std::uintmax_t bytes = bytes_in(output_path(options_, item_, kind));
  return bytes > 0 && made.value("bytes", bytes) != bytes ? "has been changed" : nullptr;
}

std::vector<std::string> Receipt::missing() const {
  std::vector<std::string> kinds;
  for (const std::string& kind : options_.outputs) {
    const fs::path output = output_path(options_, item_, kind);
    if (fs::exists(output)) {
      const char* objection = objection_to(kind);
      if (objection != nullptr && !options_.run.outputs.overwrite)
        fail("{} {}; pass --overwrite to replace it", output.string(), objection);
      const bool whole = entry(kind).value("bytes", Json{}) == bytes_in(output);
      if (objection == nullptr && whole && !(options_.redoes_older && is_older(kind))) continue;
    }
    kinds.push_back(kind);
  }
  return kinds;
}

void Receipt::claim(const std::vector<std::string>& kinds) {
  for (const std::string& kind : kinds) {
    const Recipe recipe{options_.run, output_kind(kind)};
    stored_["outputs"][kind] = {{"version", FLOWTRACK_VERSION},
                                {"input", input_},
                                {"options", recipe.values()},
                                {"chosen", recipe.chosen()}};
  }
  save();
}

void Receipt::confirm(const std::vector<std::string>& kinds, const Json& report) {
  for (const std::string& kind : kinds)
    stored_["outputs"][kind]["bytes"] = bytes_in(output_path(options_, item_, kind));
  // What the blur has missed matters for as long as that video is there.
  if (options_.run.blur_objects && std::ranges::count(kinds, "video") > 0)
    stored_["outputs"]["video"]["warnings"] = report.value("warnings", Json::array());
  stored_["report"] = report;
  save();
}

void Receipt::save() const {
  fs::create_directories(file_.parent_path());
  OutputFile file{file_, true};
  file.write(to_text(stored_));
  file.commit();
}

bool has_receipt(const fs::path& stem) {
  const fs::path whole = fs::absolute(stem).lexically_normal();
  std::error_code missing;
  for (fs::path above = whole; above.has_relative_path();) {
    above = above.parent_path();
    if (fs::exists(receipt_path(above, whole.lexically_relative(above)), missing)) return true;
  }
  return false;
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
