// Does the same work on the main thread, on a std::thread and in a std::async task.
#include <future>
#include <thread>

namespace {

volatile long sink;

void spin() {
  for (long i = 0; i < 50'000'000; ++i) sink = sink + i;
}

void on_thread() { spin(); }
void in_task() { spin(); }

}  // namespace

int main() {
  spin();
  std::thread(on_thread).join();
  std::async(std::launch::async, in_task).get();
}
