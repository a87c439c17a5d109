#include "cli/signals.hpp"

#include <unistd.h>

#include <csignal>

namespace flowtrack::cli {
namespace {

constinit Stop stop;
std::atomic<int> exit_code = 0;
std::atomic<Clock::time_point> first_caught;

void on_signal(int number) {
  if (exit_code == 0) {
    first_caught = Clock::now();
    exit_code = 128 + number;
    stop.request();
  } else if (seconds_since(first_caught) >= 1) {
    // Not at once: `timeout` and others send one signal both to the process and to its group.
    _exit(128 + number);
  }
}

}  // namespace

void catch_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action = {};
    action.sa_handler = on_signal;
    sigaction(number, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

const Stop& signal_stop() { return stop; }

int signal_exit_code() { return exit_code; }

}  // namespace flowtrack::cli
