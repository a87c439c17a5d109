#pragma once

#include <vector>

#include "batch/plan.hpp"

namespace flowtrack::batch {

/// This process's place among those on its machine, which share its cores and GPUs.
struct Share {
  int index = 0;
  int count = 1;
};

struct Allocation {
  std::vector<RunOptions> jobs;  ///< one for each video at a time
  std::string description;
};

/// Chooses how many videos run at once, and each one's GPU, threads and decoder sessions.
Allocation allocate_hardware(const Options& options, std::size_t items, Share share);

/// The GPUs that one process gets: some to itself, or one that it shares.
std::vector<int> gpus_for(Share share, const std::vector<int>& gpus);

}  // namespace flowtrack::batch
