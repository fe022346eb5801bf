// Sets the smallest alternate stack that the kernel takes, and never has a signal delivered on it.
// Right result: not a byte of it is written.

#include "tests/hosts/host.h"

NOINLINE void* hot_tiny_altstack(void* unused) {
  stack_t stack = {guarded_memory(4 * PAGE), 0, 2048};
  while (sigaltstack(&stack, NULL) != 0) CHECK(errno == ENOMEM && (stack.ss_size += 256) <= 4 * PAGE);
  work(WORK_SECONDS / 2);
  for (size_t i = 0; i < stack.ss_size; i++) CHECK(((volatile char*)stack.ss_sp)[i] == 0);
  return unused;
}

enum { ENDING_THREADS = 200 };
static pthread_barrier_t everyone;

/// A sample that is on its way when a thread ends must not arrive on that stack. They all start before any ends, so
/// that each has a perf clock.
static void* set_and_end(void* unused) {
  stack_t stack = {guarded_memory(4 * PAGE), 0, 2048};
  while (sigaltstack(&stack, NULL) != 0) CHECK(errno == ENOMEM && (stack.ss_size += 256) <= 4 * PAGE);
  pthread_barrier_wait(&everyone);
  return unused;
}

int main(void) {
  pthread_t ending[ENDING_THREADS];
  CHECK(pthread_barrier_init(&everyone, NULL, ENDING_THREADS) == 0);
  for (int i = 0; i < ENDING_THREADS; i++) ending[i] = start_thread(set_and_end, NULL);
  for (int i = 0; i < ENDING_THREADS; i++) join_thread(ending[i]);

  const pthread_t thread = start_thread(hot_tiny_altstack, NULL);
  hot_tiny_altstack(NULL);
  join_thread(thread);
  say_ok();
}
