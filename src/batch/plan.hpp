// What a batch is to do: its files, and each one's outputs.
#pragma once

#include <vector>

#include "core/option_table.hpp"
#include "flowtrack/stop.hpp"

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
};

struct OutputKind {
  std::string_view name;
  std::string_view suffix;  ///< added to the input's name
  OptionGroups depends_on;
  std::filesystem::path Outputs::*output;  ///< null for one of Outputs::tracks

  [[nodiscard]] bool needs_points() const { return (depends_on & group::kTracking) != 0; }
};

std::span<const OutputKind> output_kinds();
const OutputKind& output_kind(std::string_view name);

/// The video, and a table of each kind of thing that `run` follows.
std::vector<std::string> usual_outputs(const RunOptions& run);

struct Item {
  std::filesystem::path input;
  std::filesystem::path name;  ///< relative to the output folder, before the suffixes
  std::uintmax_t bytes = 0;
  double seconds = 0;  ///< as it says, or else guessed from its size
};

/// Every video to be done, the longest first. The order depends only on the files. Throws if
/// there is none, or if two would share outputs or an output would replace one.
std::vector<Item> plan(const Options& options, const Stop& stop);

/// `run`, made to write those of the item's outputs.
RunOptions run_for(const Options& options, RunOptions run, const Item& item,
                   const std::vector<std::string>& kinds);

std::filesystem::path output_path(const Options& options, const Item& item, std::string_view kind);

}  // namespace flowtrack::batch
