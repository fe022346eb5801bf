// Allocates about 10,000 blocks of 4 KiB a second from 4096 different stacks, each in place of a random one of 20,000,
// until its input ends.

#include <poll.h>

#include <cstdlib>
#include <random>

#include "bench/stacks.h"

namespace {

std::array<void*, 20'000> live{};
std::size_t slot = 0;

[[gnu::noinline]] void allocate() {
  std::free(live[slot]);
  live[slot] = std::malloc(4096);
}

}  // namespace

int main() {
  std::minstd_rand random(1);
  for (pollfd input{0, POLLIN, 0}; poll(&input, 1, 10) == 0;) {
    for (int i = 0; i < 100; ++i) {
      std::array<std::uint8_t, 3> path{};
      for (std::uint8_t& step : path) step = random() >> 8 & 15;
      slot = random() % live.size();
      bench::descend(path.data(), path.data() + path.size(), allocate);
    }
  }
}
