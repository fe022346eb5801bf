// Starts threads as Lean's runtime does and under its names, to be built as its official releases are: with clang, lld,
// libc++, static GMP and mimalloc. Each thread works in a function of its own, with a name as Lean would spell it.
#include <gmp.h>
#include <mimalloc.h>
#include <pthread.h>

#include <functional>
#include <future>
#include <thread>

namespace {

/// Each caller's result is used, so that it is not left by a tail call.
[[gnu::noinline]] int work() {
  mpz_t number;
  mpz_init(number);
  mpz_fac_ui(number, 400000);
  mpz_clear(number);
  return 1;
}

volatile int sink;

}  // namespace

extern "C" {
void lean_inc_heartbeat() {}
[[gnu::noinline]] void l_entry() { sink = work(); }
[[gnu::noinline]] void l_pooled() { sink = work() + 1; }
[[gnu::noinline]] void l_dedicated() { sink = work() + 2; }
[[gnu::noinline]] void user_main() __asm__("_lean_main");
void user_main() { sink = work() + 7; }
}

[[gnu::noinline]] void by_function() { sink = work() + 3; }
[[gnu::noinline]] void by_async() { sink = work() + 4; }
[[gnu::noinline]] void by_packaged_task() { sink = work() + 5; }
[[gnu::noinline]] void by_bind() { sink = work() + 6; }

// NOLINTBEGIN(readability-identifier-naming): the names are Lean's.
namespace lean {

struct lthread {
  static void* start(void* job) {
    (*static_cast<std::function<void()>*>(job))();
    return nullptr;
  }

  [[gnu::noinline]] static void run(std::function<void()> job) {
    pthread_t thread{};
    pthread_create(&thread, nullptr, start, &job);
    pthread_join(thread, nullptr);
  }
};

struct task_manager {
  static void spawn_worker() {
    lthread::run([] {
      l_pooled();
      sink = 0;
    });
  }

  static void spawn_dedicated_worker() {
    lthread::run([] {
      l_dedicated();
      sink = 0;
    });
  }
};

}  // namespace lean
// NOLINTEND(readability-identifier-naming)

extern "C" void lean_run_main() {
  lean::lthread::run([] {
    l_entry();
    sink = 0;
  });
}

int main() {
  mp_set_memory_functions(
      mi_malloc, [](void* block, size_t, size_t size) { return mi_realloc(block, size); }, mi_free_size);
  // Older releases run the user's `main` on the first thread.
  user_main();
  lean_run_main();
  lean::task_manager::spawn_worker();
  lean::task_manager::spawn_dedicated_worker();

  std::thread(std::function<void()>(by_function)).join();
  std::async(std::launch::async, by_async).get();
  std::thread(std::packaged_task<void()>(by_packaged_task)).join();
  std::thread(std::bind(by_bind)).join();  // NOLINT(modernize-avoid-bind): its frames are the subject.
}
