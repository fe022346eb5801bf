// Starts that many threads, which wait. Prints the percent of one core that the process uses over the next ten seconds.

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <string>
#include <thread>

int main(int argc, char** argv) {
  const int threads = argc > 1 ? std::stoi(argv[1]) : 0;
  for (int i = 0; i < threads; ++i) std::thread(pause).detach();
  const std::clock_t cpu_before = std::clock();
  const auto before = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(std::chrono::seconds(10));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - before;
  std::printf("%f\n", 100 * static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC / elapsed.count());
}
