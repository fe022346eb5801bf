// Forbids itself perf_event_open and then timer_create on pain of death, and starts a thread and a child after each.
// No hook sees the second filter.

#include "tests/hosts/seccomp.h"

NOINLINE void* hot_own_seccomp(void* unused) {
  work(WORK_SECONDS / 6);
  return unused;
}

int main(void) {
  const unsigned calls[] = {SYS_perf_event_open, SYS_timer_create};
  for (size_t i = 0; i < COUNT(calls); i++) {
    refuse(i == 0 ? BY_PRCTL : BY_INSTRUCTION, calls[i], SECCOMP_RET_KILL_PROCESS);
    hot_own_seccomp(NULL);
    join_thread(start_thread(hot_own_seccomp, NULL));
    const pid_t child = fork();
    if (child == 0) _exit(hot_own_seccomp(NULL) != NULL);
    expect_success(child);
  }
  say_ok();
}
