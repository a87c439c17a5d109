#pragma once

#include "cli/option_flags.hpp"
#include "media/location.hpp"

namespace flowtrack::cli {

/// What the commands that take one input have in common.
struct SingleRun {
  SingleRun(const Flags& flags, Task task, OptionGroups groups);

  /// Runs with a progress bar and perhaps a window, sums up, and returns the exit code. If no
  /// output was named, a live source gets the window, and any other has `video` named with
  /// `suffix`.
  int start(const media::Location& location, std::filesystem::path& video, const char* suffix);

  std::string input;
  RunOptions options;
  OptionFlags option_flags;
  bool show = false;
};

}  // namespace flowtrack::cli
