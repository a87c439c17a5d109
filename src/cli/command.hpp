// The subcommands. Each adds its flags to the command line, and runs once they are parsed.
#pragma once

#include <functional>

#include "cli/flags.hpp"

namespace flowtrack::cli {

enum ExitCode : std::uint8_t { kDone = 0, kFailed = 1, kBadUsage = 2, kDamaged = 3 };

/// Returns the exit code, or throws.
using Action = std::function<int()>;

Action add_track(const Flags& flags);
Action add_flow(const Flags& flags);
Action add_batch(const Flags& flags);
Action add_bench(const Flags& flags);
Action add_devices(const Flags& flags);

struct Command {
  const char* name;  ///< null for a program that is just this command
  const char* summary;
  std::function<Action(const Flags&)> add;
};

/// Parses, runs the command that was named, and turns what it throws into a line and an exit code.
int run_program(const char* summary, std::span<const Command> commands, int argc, char** argv);

}  // namespace flowtrack::cli
