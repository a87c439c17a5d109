#include "cli/batch_command.hpp"
#include "mpi/ranks.hpp"

int main(int argc, char** argv) {
  using namespace flowtrack;
  const mpi::World world;
  // A rank may fail alone before the work, on a file that only it cannot read; so all vote first.
  bool voted = false;
  const auto add = [&](const cli::Flags& flags) {
    return cli::add_batch_flags(flags, [&](const batch::Options& options) {
      world.require_whole_job();
      voted = true;
      const int failure = mpi::World::agree_on(cli::kDone);
      return failure != cli::kDone ? failure : mpi::run_batch(world, options);
    });
  };
  const cli::Command command{nullptr, nullptr, add};
  const int code =
      cli::run_program("flowtrack batch across the ranks of an MPI job", {&command, 1}, argc, argv);
  if (!voted) mpi::World::agree_on(code);
  return mpi::World::agree_on(code);
}
