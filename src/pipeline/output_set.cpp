#include "pipeline/output_set.hpp"

#include <algorithm>

#include "formats/file_names.hpp"
#include "media/output/video_writer.hpp"

namespace flowtrack {
namespace {

namespace fs = std::filesystem;

void check_formats(const Outputs& outputs) {
  for (const fs::path& name :
       {outputs.video, has_extension(outputs.flow_video, ".png") ? "" : outputs.flow_video}) {
    if (!name.empty()) media::check_video_name(name, is_regular_output(name));
  }
  for (const fs::path& name : outputs.tracks)
    check_format_of_name(name, "tracks", {".csv", ".npz"});
  check_format_of_name(outputs.events, "events", {".csv"});
  check_format_of_name(outputs.objects, "objects", {".csv"});
  check_format_of_name(outputs.measures, "measures", {".csv"});
  check_format_of_name(outputs.plot, "a plot", {".svg", ".png"});
  check_format_of_name(outputs.report, "a report", {".json"});
}

}  // namespace

std::vector<fs::path> names_of(const Outputs& outputs) {
  std::vector names{outputs.video, outputs.flow_video};
  names.insert(names.end(), outputs.tracks.begin(), outputs.tracks.end());
  names.insert(names.end(), {outputs.events, outputs.objects, outputs.measures, outputs.plot,
                             outputs.report, outputs.flo, outputs.kitti});
  std::erase(names, "");
  return names;
}

OutputSet::OutputSet(const RunOptions& options, const media::Location& input)
    : report_{options.outputs.report} {
  const Outputs& outputs = options.outputs;
  Outputs only_files = outputs;
  only_files.flo = only_files.kitti = "";
  const std::vector<fs::path> names = names_of(only_files);
  std::vector<fs::path> inputs = outputs.spared;
  inputs.insert(inputs.end(), {options.added.source, options.mask, options.pin});
  inputs.insert(inputs.end(), input.files.begin(), input.files.end());
  check_outputs_are_distinct(names, inputs);
  check_formats(outputs);

  for (const fs::path& name : names)
    files_.emplace_back(name, outputs.overwrite, is_live(input, options.read) && name != report_);
  if (!outputs.flo.empty()) flo.emplace(outputs.flo, ".flo", outputs.overwrite, inputs);
  if (!outputs.kitti.empty()) kitti.emplace(outputs.kitti, ".png", outputs.overwrite, inputs);
}

OutputFile* OutputSet::file(const fs::path& name) {
  const auto found = std::ranges::find(files_, name.string(), &OutputFile::name);
  return found != files_.end() ? &*found : nullptr;
}

void OutputSet::commit(const std::function<void()>& before_renaming) {
  for (OutputFile& file : files_) file.close();
  if (before_renaming) before_renaming();
  Renames renames;
  if (flo) flo->commit(renames);
  if (kitti) kitti->commit(renames);
  for (OutputFile& file : files_) file.commit(renames);
  renames.confirm();
}

std::vector<std::string> OutputSet::keep_recordings() {
  std::vector<std::string> kept;
  for (OutputFile& file : files_) {
    std::error_code unreadable;
    if (fs::file_size(file.working_path(), unreadable) > 0 && !unreadable && file.name() != report_)
      kept.push_back(file.keep());
  }
  return kept;
}

}  // namespace flowtrack
