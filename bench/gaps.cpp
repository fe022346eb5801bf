// Reads the TSC in a loop, 40 frames down, and prints the median gap in ticks: what one interruption costs. At 1000
// samples a second or more, most interruptions are samples.

#include <x86intrin.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

#include "bench/stacks.h"

namespace {

[[gnu::noinline]] void watch() {
  constexpr std::uint64_t shortest_gap = 2000;
  std::vector<std::uint64_t> gaps(600);
  std::uint64_t before = __rdtsc();
  for (std::size_t count = 0; count < gaps.size();) {
    const std::uint64_t now = __rdtsc();
    if (now - before >= shortest_gap) gaps[count++] = now - before;
    before = now;
  }
  std::ranges::sort(gaps);
  std::printf("%lu\n", gaps[gaps.size() / 2]);
}

}  // namespace

int main() {
  // watch, main, and libc's three.
  std::array<std::uint8_t, 40 - 5> path{};
  std::iota(path.begin(), path.end(), 0);
  bench::descend(path.data(), path.data() + path.size(), watch);
}
