#pragma once

#include "pipeline/run.hpp"

namespace flowtrack::cli {

using Runner = std::function<Report(const Stop&, const Audience&)>;

struct WindowWish {
  std::string title;
  std::optional<OverlayOptions> overlay;  ///< if it shows points, which can then be edited
};

/// Runs with a progress bar and perhaps a window, sums up, and returns the exit code.
int present(const Runner& runner, const std::optional<WindowWish>& window);

}  // namespace flowtrack::cli
