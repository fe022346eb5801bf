#pragma once

#include <thread>
#include <vector>

namespace profrt::tests {

/// Runs `work(number)` on so many threads, and waits for them.
template <typename Work>
void in_parallel(unsigned count, Work work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (unsigned number = 0; number < count; ++number) threads.emplace_back(work, number);
}

}  // namespace profrt::tests
