// deep self|mutual steady|moving: works 100,000 frames down, or all the way there and back again and again.

#include <pthread.h>

#include <string_view>

namespace {

constexpr long depth = 100'000;
volatile long sink = 0;
long work_at_bottom = 0;

[[gnu::always_inline]] inline void work(long steps) {
  for (long step = 0; step < steps; ++step) sink = sink + step;
}

/// With `Next` other than `Own`, two functions call each other.
template <int Own, int Next>
[[gnu::noinline]] void descend(long left) {
  // Frames of 48 bytes, as in Lean's recursion over a list.
  volatile long locals[4] = {Own};
  left == 0 ? work(work_at_bottom) : descend<Next, Own>(left - 1);
  work(4 + locals[0] - Own);
}

void* run(void* stored) {
  char** const arguments = static_cast<char**>(stored);
  const bool is_moving = std::string_view(arguments[2]) == "moving";
  work_at_bottom = is_moving ? 0 : 2'000'000'000;
  for (int round = 0; round < (is_moving ? 1000 : 1); ++round)
    std::string_view(arguments[1]) == "mutual" ? descend<1, 2>(depth) : descend<0, 0>(depth);
  return nullptr;
}

}  // namespace

int main(int, char** arguments) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 20);
  pthread_t thread{};
  return pthread_create(&thread, &attributes, run, arguments) != 0 || pthread_join(thread, nullptr) != 0 ? 1 : 0;
}
