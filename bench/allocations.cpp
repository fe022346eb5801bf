// Makes argv[1] allocations from 4096 different stacks, keeping the last 10,000 alive.

#include <cstdlib>
#include <random>

#include "bench/stacks.h"

namespace {

std::array<void*, 10'000> live{};
std::size_t made = 0;
std::size_t wanted = 0;

[[gnu::noinline]] void allocate() {
  void*& block = live[made % live.size()];
  std::free(block);
  block = std::malloc(16 + made++ % 13 * 16);
}

[[gnu::noinline]] void allocate_all() {
  std::minstd_rand random(1);
  while (made < wanted) {
    const auto bits = random() >> 8;
    const std::array<std::uint8_t, 3> path = {static_cast<std::uint8_t>(bits & 15),
                                              static_cast<std::uint8_t>(bits >> 4 & 15),
                                              static_cast<std::uint8_t>(bits >> 8 & 15)};
    bench::descend(path.data(), path.data() + path.size(), allocate);
  }
}

}  // namespace

int main(int, char** arguments) {
  wanted = std::strtoul(arguments[1], nullptr, 10);
  const std::array<std::uint8_t, 16> path = {20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35};
  bench::descend(path.data(), path.data() + path.size(), allocate_all);
}
