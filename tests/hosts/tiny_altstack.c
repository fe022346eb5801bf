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

int main(void) {
  const pthread_t thread = start_thread(hot_tiny_altstack, NULL);
  hot_tiny_altstack(NULL);
  join_thread(thread);
  say_ok();
}
