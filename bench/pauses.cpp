// bench_pauses SECONDS LIVE_GB: prints, for each second, the longest time in microseconds for which a loop was held up
// while it had the processor or was blocked. Its time on the run queue is the machine's doing, and is left out.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

double microseconds_on_run_queue(int schedstat) {
  std::array<char, 128> text{};
  char* second_field = nullptr;
  if (pread(schedstat, text.data(), text.size() - 1, 0) <= 0 || std::strtod(text.data(), &second_field) < 0) return 0;
  return std::strtod(second_field, nullptr) / 1000;
}

std::vector<void*> blocks;

/// Allocates from one of 2^`depth` stacks. The blocks are never touched, so they take no memory.
[[gnu::noinline]] void allocate(unsigned path, int depth) {
  if (depth == 0) return blocks.push_back(std::malloc(1 << 20));
  if (path % 2 == 0) {
    allocate(path / 2, depth - 1);
    asm volatile("nop");
  } else {
    allocate(path / 2, depth - 1);
    asm volatile("");
  }
}

}  // namespace

int main(int, char** arguments) {
  for (int block = 0; block < 1024 * std::atoi(arguments[2]); ++block) allocate(block, 8);
  const int schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
  for (int second = 0; second < std::atoi(arguments[1]); ++second) {
    double longest = 0;
    double queued = microseconds_on_run_queue(schedstat);
    for (Clock::time_point last = Clock::now(), end = last + std::chrono::seconds(1); last < end;) {
      const Clock::time_point now = Clock::now();
      const double gap = std::chrono::duration<double, std::micro>(now - last).count();
      last = now;
      if (gap < 20) continue;
      const double before = queued;
      queued = microseconds_on_run_queue(schedstat);
      longest = std::max(longest, gap - (queued - before));
      last = Clock::now();
    }
    std::printf("%.0f\n", longest);
  }
}
