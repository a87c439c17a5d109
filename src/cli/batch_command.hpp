// What `flowtrack batch` and `flowtrack-mpi` share.
#pragma once

#include "batch/work_queue.hpp"
#include "cli/command.hpp"

namespace flowtrack::cli {

/// Adds the flags of a batch. The action calls `run` with what they say.
Action add_batch_flags(const Flags& flags, std::function<int(const batch::Options&)> run);

struct BatchProgress {
  bool done = false;
  std::int64_t frames = 0;
  std::int64_t bytes_in_hand = 0;
};

/// Shows progress until `poll` says that the work is done, then writes the report and sums up.
/// Returns the exit code.
int supervise(const batch::WorkQueue& queue, std::size_t items,
              const std::function<BatchProgress()>& poll);

}  // namespace flowtrack::cli
