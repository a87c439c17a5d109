#include "cli/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "core/log.hpp"

namespace flowtrack::cli {
namespace {

std::string clock_time(double seconds) {
  const auto whole = std::lround(std::min(seconds, 1e7));
  return whole >= 3600 ? fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
                       : fmt::format("{}:{:02}", whole / 60, whole % 60);
}

void draw(std::string_view line) { std::fputs(fmt::format("\r{}\033[K", line).c_str(), stderr); }

}  // namespace

std::string progress_line(std::optional<double> share, std::int64_t frames, double seconds,
                          const std::string& remark, int columns) {
  constexpr int kLongestBar = 30;
  const double done = std::clamp(share.value_or(0), 0.0, 1.0);
  const std::string time =
      done > 0 ? clock_time(seconds * (1 - done) / done) + " left" : clock_time(seconds);
  std::string text = fmt::format("{} frames  {:.0f} fps  {}  {}", frames,
                                 static_cast<double>(frames) / seconds, time, remark);
  if (share) text = fmt::format(" {:3.0f}%  {}", std::floor(100 * done), text);
  text.resize(std::min<std::size_t>(text.size(), std::max(columns, 0)));
  const int cells = share ? std::min(columns - static_cast<int>(text.size()), kLongestBar) : 0;
  std::string bar;
  for (int cell = 0; cell < cells; ++cell) bar += cell + 0.5 < done * cells ? "█" : "░";
  return bar + text;
}

ProgressBar::ProgressBar()
    : visible_{isatty(STDERR_FILENO) != 0 && log().should_log(spdlog::level::info)} {}

ProgressBar::~ProgressBar() {
  if (visible_) draw("");
}

void ProgressBar::show(std::optional<double> share, std::int64_t frames,
                       const std::string& remark) {
  if (!visible_ || seconds_since(drawn_) < 0.09) return;
  drawn_ = Clock::now();
  winsize terminal{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
  draw(progress_line(share, frames, seconds_since(started_), remark,
                     (terminal.ws_col > 0 ? terminal.ws_col : 80) - 1));
}

}  // namespace flowtrack::cli
