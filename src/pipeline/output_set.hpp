#pragma once

#include <functional>
#include <list>

#include "core/output_file.hpp"
#include "core/output_folder.hpp"
#include "flowtrack/run_options.hpp"
#include "media/location.hpp"

namespace flowtrack {

/// Of the files and folders that are wanted.
std::vector<std::filesystem::path> names_of(const Outputs& outputs);

/// A run's files and folders, of which none appears unless all are written.
class OutputSet {
 public:
  /// Throws if a name does not suit its content, is taken, or is that of an input.
  OutputSet(const RunOptions& options, const media::Location& input);

  /// Null for an empty name.
  OutputFile* file(const std::filesystem::path& name);

  /// Calls `before_renaming` once they are whole, and gives them their names.
  void commit(const std::function<void()>& before_renaming);
  /// Leaves what has been recorded under its temporary names, and returns those.
  std::vector<std::string> keep_recordings();

  std::optional<OutputFolder> flo;
  std::optional<OutputFolder> kitti;

 private:
  std::list<OutputFile> files_;
  std::filesystem::path report_;
};

}  // namespace flowtrack
