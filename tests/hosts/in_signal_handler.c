// Works inside a SIGUSR1 handler on a guarded sigaltstack of one signal frame plus 4 KiB.
// Right result: the handler always runs on that stack.

#include "tests/hosts/host.h"

#include <sys/auxv.h>

static stack_t alt;
static volatile sig_atomic_t handled, off_stack;

NOINLINE void hot_in_signal_handler(void) { spin(5000000); }

static void on_signal(int sig) {
  if (!lies_on(alt, &sig)) off_stack = 1;
  hot_in_signal_handler();
  handled++;
}

int main(void) {
  size_t frame = getauxval(AT_MINSIGSTKSZ);  // Depends on the CPU; 0 before Linux 5.14.
  alt = use_alternate_stack((frame ? frame : 4096) + 4096, 0);
  handle(SIGUSR1, on_signal, SA_ONSTACK);
  for (int raised = 1; thread_seconds() < WORK_SECONDS; raised++) {
    raise(SIGUSR1);
    if (handled != raised) FAIL("raised %d signals, handled %d", raised, handled);
    if (off_stack) FAIL("the handler ran on another stack");
  }
  say_ok();
}
