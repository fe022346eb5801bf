// Makes children by the fork and clone system calls, which run no atfork handler, and by fork in a signal handler.
// Right result: each works, may call exit, and leaves the parent as it was.

#include "tests/hosts/host.h"

#include <sched.h>
#include <sys/syscall.h>

NOINLINE void hot_raw_forks(double seconds) { work(seconds); }

static int in_child(void* unused) {
  handle(SAMPLE_SIGNAL, SIG_IGN, 0);
  hot_raw_forks(0.01);
  return unused != NULL;
}

static void on_signal(int signal) {
  const pid_t child = fork();
  if (child == 0) _exit(in_child(NULL));
  CHECK(signal == SIGUSR1);
  expect_success(child);
}

int main(void) {
  char* const stack_top = guarded_memory(64 << 10) + (64 << 10);
  handle(SIGUSR1, on_signal, SA_ONSTACK);
  for (int round = 0; round < 4; round++) {
#ifdef SYS_fork
    const pid_t child = syscall(SYS_fork);
#else
    const pid_t child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
#endif
    if (child == 0) exit(in_child(NULL));
    expect_success(child);
    expect_success(clone(in_child, stack_top, SIGCHLD, NULL));
    expect_success(clone(in_child, stack_top, CLONE_VM | SIGCHLD, NULL));
    raise(SIGUSR1);
    hot_raw_forks(WORK_SECONDS / 4);
  }
  CHECK(signal(SAMPLE_SIGNAL, SIG_DFL) == SIG_DFL);
  say_ok();
}
