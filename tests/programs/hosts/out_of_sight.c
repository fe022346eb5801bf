// Works equally long in plain sight and with every signal blocked by setcontext, which no hook sees.
// Prints the CPU time that it spent in sight and out of it.

#include "tests/hosts/host.h"

NOINLINE void in_sight(void) { work(0.3); }

NOINLINE void while_blocked(void) {
  block_unseen(every_signal());
  work(0.3);
  change_mask(SIG_UNBLOCK, every_signal());
}

int main(void) {
  while_blocked();
  const double start = thread_seconds();
  in_sight();
  const double seen = thread_seconds() - start;
  printf("seen %f\nunseen %f\n", seen, process_seconds() - seen);
}
