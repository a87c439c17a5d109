// A batch across ranks. Rank 0 plans, keeps the queue and works too; the others ask it for files.
#pragma once

#include "batch/plan.hpp"
#include "mpi/world.hpp"

namespace flowtrack::mpi {

/// Every rank calls this with the same options. Rank 0 returns the batch's exit code.
int run_batch(const World& world, const batch::Options& options);

}  // namespace flowtrack::mpi
