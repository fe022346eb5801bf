// A handler on an SS_AUTODISARM stack switches to another context, which works and then switches back.
// Right result: the handler's frame is intact, and the stack is armed again when it returns.

#include "tests/hosts/host.h"

#include <ucontext.h>

#define AUTODISARM ((int)(1U << 31))

static stack_t stack;
static ucontext_t in_handler, elsewhere;

NOINLINE void hot_disarming_altstack(void) {
  for (;;) {
    work(5e-3);
    swapcontext(&elsewhere, &in_handler);
  }
}

static void on_signal(int signal) {
  volatile int kept = signal;
  CHECK(lies_on(stack, &kept) && swapcontext(&in_handler, &elsewhere) == 0 && kept == SIGUSR1);
}

int main(void) {
  stack = use_alternate_stack(64 << 10, AUTODISARM);
  getcontext(&elsewhere);
  elsewhere.uc_stack = (stack_t){guarded_memory(64 << 10), 0, 64 << 10};
  makecontext(&elsewhere, hot_disarming_altstack, 0);
  handle(SIGUSR1, on_signal, SA_ONSTACK);
  while (thread_seconds() < WORK_SECONDS) {
    raise(SIGUSR1);
    stack_t now;
    CHECK(sigaltstack(NULL, &now) == 0 && now.ss_sp == stack.ss_sp && now.ss_flags == AUTODISARM);
  }
  say_ok();
}
