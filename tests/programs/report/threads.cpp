// Does the same work on the main thread, on a std::thread and in a std::async task.
#include <ctime>
#include <future>
#include <thread>

namespace {

volatile long sink;

void spin() {
  for (const std::clock_t end = std::clock() + CLOCKS_PER_SEC / 8; std::clock() < end;) {
    for (long i = 0; i < 1'000'000; ++i) sink = sink + i;
  }
}

void on_thread() { spin(); }
void in_task() { spin(); }

}  // namespace

int main() {
  spin();
  std::thread(on_thread).join();
  std::async(std::launch::async, in_task).get();
}
