// Two threads throw through ten frames with destructors, so samples land in the unwinder and while it holds its locks.
// Right result: every exception is caught with its text, and every destructor runs.

#include "tests/hosts/host.h"

#include <stdexcept>
#include <string>

struct Counted {
  int& destroyed;
  ~Counted() { ++destroyed; }
};

NOINLINE static void descend(int depth, int& destroyed) {
  const Counted counted{destroyed};
  if (depth == 1) throw std::runtime_error("from the bottom");
  descend(depth - 1, destroyed);
}

NOINLINE void* hot_exceptions(void*) {
  while (thread_seconds() < WORK_SECONDS / 2) {
    int destroyed = 0;
    try {
      descend(10, destroyed);
    } catch (const std::exception& error) {
      CHECK(std::string(error.what()) == "from the bottom");
    }
    CHECK(destroyed == 10);
  }
  return nullptr;
}

int main() {
  const pthread_t thread = start_thread(hot_exceptions, nullptr);
  hot_exceptions(nullptr);
  join_thread(thread);
  say_ok();
}
