// Works in children of each call that runs no atfork handler.

#include "tests/hosts/host.h"

#include <sched.h>
#include <sys/syscall.h>

#define CHILD(name)                 \
  NOINLINE int name(void* unused) { \
    work(0.05);                     \
    return unused != name;          \
  }
CHILD(after_bare_fork)
CHILD(after_clone)
CHILD(after_fork_call)
CHILD(after_clone_call)

static void finish(pid_t child, int (*routine)(void*)) {
  if (child == 0) _exit(routine(routine));
  expect_success(child);
}

int main(void) {
  finish(_Fork(), after_bare_fork);
  finish(syscall(SYS_fork), after_fork_call);
  finish(syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, 0), after_clone_call);
  expect_success(clone(after_clone, guarded_memory(8 << 10) + (8 << 10), SIGCHLD, after_clone));
  say_ok();
}
