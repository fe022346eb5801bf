// Works equally long in plain sight and with every signal blocked by a raw system call.
// Prints the CPU time that it spent in sight and out of it.

#include "tests/hosts/host.h"

#include <sys/syscall.h>

NOINLINE void in_sight(void) { work(0.3); }

NOINLINE void while_blocked(void) {
  const uint64_t all = UINT64_MAX;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
  work(0.3);
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &all, NULL, sizeof all);
}

int main(void) {
  while_blocked();
  const double start = thread_seconds();
  in_sight();
  const double seen = thread_seconds() - start;
  printf("seen %f\nunseen %f\n", seen, process_seconds() - seen);
}
