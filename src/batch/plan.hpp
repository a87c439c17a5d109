// What a batch is to do: its files, and each one's outputs.
#pragma once

#include <vector>

#include "pipeline/flow_run.hpp"
#include "pipeline/track_run.hpp"

namespace flowtrack::batch {

struct Options {
  std::vector<std::string> inputs;  ///< files and folders
  std::filesystem::path list;       ///< a text file of more, one a line
  std::filesystem::path out_dir;
  std::vector<std::string> outputs{"video", "tracks"};
  bool redoes_older = false;  ///< outputs that an older version finished
  int jobs = 0;               ///< videos at once; 0 fits it to the machine
  std::vector<int> devices;   ///< empty is all
  RunOptions run;             ///< for every file
  TrackOptions track;
  FlowRunOptions flow;
};

struct OutputKind {
  std::string name;
  std::string suffix;  ///< added to the input's name
};

const std::vector<OutputKind>& output_kinds();

/// Whether that kind of output comes from dense flow, and not from tracking.
inline bool is_dense(std::string_view kind) {
  return kind == "flow" || kind == "flo" || kind == "kitti";
}

struct Item {
  std::filesystem::path input;
  std::filesystem::path name;  ///< relative to the output folder, before the suffixes
  std::uintmax_t bytes = 0;
  double seconds = 0;  ///< as it says, or else guessed from its size
};

/// Every video to be done, the longest first. The order depends only on the files. Throws if
/// there is none, or if two would share outputs or an output would replace one.
std::vector<Item> plan(const Options& options, const Stop& stop);

/// Empty if that kind of output is not wanted.
std::filesystem::path output_path(const Options& options, const Item& item, std::string_view kind);

}  // namespace flowtrack::batch
