// Works in a handler that has used all but 256 bytes of its alternate stack.
// Right result: it never touches the guard page, and what it has on that stack stays intact.

#include "tests/hosts/host.h"

#include <alloca.h>

static stack_t stack;

NOINLINE void hot_full_altstack(void) { spin(5000000); }

static void on_signal(int signal) {
  CHECK(lies_on(stack, &signal));
  const size_t size = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.ss_sp - 256;
  volatile char* filling = alloca(size);
  for (size_t i = 0; i < size; i++) filling[i] = (char)i;
  hot_full_altstack();
  for (size_t i = 0; i < size; i++) CHECK(filling[i] == (char)i);
}

int main(void) {
  stack = use_alternate_stack(32 << 10, 0);
  handle(SIGUSR1, on_signal, SA_ONSTACK);
  while (thread_seconds() < WORK_SECONDS) raise(SIGUSR1);
  say_ok();
}
