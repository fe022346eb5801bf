// Spends its time in a chain of inlined functions, under a callback, on two threads. Tests find lines by their
// comments.

#include <cstdint>
#include <ctime>
#include <functional>
#include <thread>

#ifdef __aarch64__
#define SQUARE "mul %0, %0, %0"
#else
#define SQUARE "imul %0, %0"
#endif

namespace shop {

volatile std::uint64_t sink;

[[gnu::always_inline]] inline std::uint64_t mix(std::uint64_t value) {
  asm volatile(".rept 200; " SQUARE "; .endr" : "+r"(value));  // hot
  return value;
}

struct Order {
  [[gnu::always_inline]] std::uint64_t price() const { return mix(id) + 1; }

  std::uint64_t id;
};

template <int Batch>
[[gnu::noinline]] void total() {
  for (int i = 0; i < Batch; ++i) sink = Order{sink}.price();
}

[[gnu::noinline]] void repeat(const std::function<void()>& work) {
  for (timespec used{}; used.tv_sec == 0 && used.tv_nsec < 200'000'000; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used)) {
    work();
  }
}

[[gnu::noinline]] void serve() {
  repeat(total<10000>);
  sink = 0;
}

}  // namespace shop

int main() {
  std::thread worker(shop::serve);
  shop::serve();
  worker.join();
}
