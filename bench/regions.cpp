// Prints the nanoseconds that one profrt_region_begin and profrt_region_end take together.

#include <chrono>
#include <cstdio>

#include "profrt.h"

int main() {
  constexpr int pairs = 5'000'000;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < pairs; ++i) const profrt::Region region("one iteration");
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%.2f\n", elapsed.count() / pairs);
}
