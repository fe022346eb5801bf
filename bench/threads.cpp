// Keeps argv[1] threads busy 60 frames down, and prints the process's resident kilobytes while they all live.

#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <numeric>
#include <string>
#include <vector>

#include "bench/stacks.h"

namespace {

pthread_barrier_t barrier;
long busy_ms = 0;

void spin() {
  timespec used{};
  while (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) == 0 &&
         used.tv_sec * 1000 + used.tv_nsec / 1'000'000 < busy_ms) {
    for (int i = 0; i < 10'000; ++i) asm volatile("");
  }
}

void* work(void*) {
  std::array<std::uint8_t, 60> path{};
  std::iota(path.begin(), path.end(), 0);
  bench::descend(path.data(), path.data() + path.size(), spin);
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  return nullptr;
}

}  // namespace

int main(int, char** arguments) {
  std::vector<pthread_t> threads(std::strtoul(arguments[1], nullptr, 10));
  busy_ms = 1000 / static_cast<long>(threads.size());
  pthread_barrier_init(&barrier, nullptr, threads.size() + 1);
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, work, nullptr);
  pthread_barrier_wait(&barrier);

  std::ifstream usage("/proc/self/smaps_rollup");
  for (std::string word; usage >> word;) {
    if (word == "Rss:" && usage >> word) std::puts(word.c_str());
  }
  pthread_barrier_wait(&barrier);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}
