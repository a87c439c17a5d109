#pragma once

#include <optional>
#include <string>

#include "core/stopwatch.hpp"

namespace flowtrack::cli {

/// One line on standard error that is drawn over and over, if that is a terminal and the log is
/// not quiet. It is wiped at the end.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// `share` is how much is done, from 0 to 1, if that is known.
  void show(std::optional<double> share, std::int64_t frames, const std::string& remark = {});

 private:
  bool visible_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_;
};

/// At most `columns` wide.
std::string progress_line(std::optional<double> share, std::int64_t frames, double seconds,
                          const std::string& remark, int columns);

}  // namespace flowtrack::cli
