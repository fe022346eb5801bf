#include "report/cli/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <iostream>

#include "report/text/printable.h"

namespace profrt::cli {

using namespace std::chrono_literals;

Progress::Progress() : thread_([this] { run(); }) {}

Progress::~Progress() {
  {
    const std::lock_guard lock(mutex_);
    finished_ = true;
  }
  finishing_.notify_one();
  thread_.join();
}

void Progress::show(const std::string& step) {
  const std::lock_guard lock(mutex_);
  step_ = text::printable(step);
}

void Progress::run() {
  winsize size{};
  const bool on_terminal = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0;
  const std::size_t columns = size.ws_col == 0 ? 80 : size.ws_col;
  const auto start = std::chrono::steady_clock::now();
  std::size_t shown = 0;
  const auto erase = [&] { return fmt::format("\r{:{}}\r", "", shown); };

  std::unique_lock lock(mutex_);
  while (!finishing_.wait_for(lock, on_terminal ? 500ms : 30s, [this] { return finished_; })) {
    const std::string line =
        fmt::format("profrt-report: {} ({} s)", step_, (std::chrono::steady_clock::now() - start) / 1s);
    if (!on_terminal) {
      std::cerr << line << '\n';
      continue;
    }
    const std::string fitted = text::fit(line, columns - 1);
    std::cerr << (shown == 0 ? fitted : erase() + fitted);
    shown = text::width(fitted);
  }
  if (shown > 0) std::cerr << erase();
}

}  // namespace profrt::cli
