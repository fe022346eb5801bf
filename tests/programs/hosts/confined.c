// confined WHEN ANSWER CALL...: forbids system calls, given by number, and then works in a thread, a child and itself.
//   WHEN    prctl, seccomp or all-threads; or exec, which confines and then starts itself again with profiling on
//   ANSWER  kill, trap or errno
// Each part works for ROUNDS milliseconds or so. With ALONE set, there is no new thread and no child.

#include "tests/hosts/seccomp.h"

#include <stdatomic.h>

static atomic_int has_started, is_confined;

ALWAYS_INLINE void churn(void) {
  for (int left = getenv("ROUNDS") != NULL ? atoi(getenv("ROUNDS")) : 40; left > 0; left--) {
    void* volatile block = malloc(1000);
    spin(1000000);
    free(block);
  }
}

NOINLINE void* in_old_thread(void* unused) {
  void* volatile makes_arena = malloc(1);
  free(makes_arena);
  for (has_started = 1; !is_confined;) spin(100);
  churn();
  return unused;
}

NOINLINE void* in_new_thread(void* unused) {
  churn();
  return unused;
}

NOINLINE void in_child(void) { churn(); }
NOINLINE void in_first_thread(void) { churn(); }

int main(int count, char** arguments) {
  const pthread_t old_thread = start_thread(in_old_thread, NULL);
  while (!has_started) usleep(100);
  if (count > 3) {
    const char* const when = arguments[1];
    unsigned calls[count - 3];
    for (int i = 3; i < count; i++) calls[i - 3] = atoi(arguments[i]);
    const enum Installer installer = strcmp(when, "seccomp") == 0       ? BY_SECCOMP
                                     : strcmp(when, "all-threads") == 0 ? FOR_ALL_THREADS
                                                                        : BY_PRCTL;
    install_filter(installer, calls, COUNT(calls), answer_named(arguments[2]), SECCOMP_RET_ALLOW);
    if (strcmp(when, "exec") == 0) {
      setenv("PROFRT", getenv("LATER_PROFRT"), 1);
      CHECK(execl(arguments[0], arguments[0], NULL) == 0);
    }
  }
  is_confined = 1;
  join_thread(old_thread);
  if (getenv("ALONE") == NULL) {
    join_thread(start_thread(in_new_thread, NULL));
    const pid_t child = fork();
    if (child == 0) in_child(), _exit(0);
    expect_success(child);
  }
  in_first_thread();
  write_ok();
}
