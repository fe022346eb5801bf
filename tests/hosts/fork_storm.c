// A parent with two busy threads forks children that work for 5 ms and _exit: 120 of them at the usual length.
// Right result: every child returns its own status.

#include "tests/hosts/host.h"

enum { THREADS = 2 };

NOINLINE void hot_fork_storm(double seconds) { work(seconds); }

NOINLINE void* in_parent(void* unused) {
  for (int i = 0; i < 100 * WORK_SECONDS; i++) hot_fork_storm(5e-3);
  return unused;
}

__attribute__((noinline, noreturn)) void in_child(int status) {
  hot_fork_storm(5e-3);
  _exit(status);
}

int main(void) {
  pthread_t thread[THREADS];
  for (int i = 0; i < THREADS; i++) thread[i] = start_thread(in_parent, NULL);
  for (int first = 0; first < 300 * WORK_SECONDS; first += 4) {
    pid_t child[4];
    for (int i = 0; i < 4; i++) {
      if ((child[i] = fork()) < 0) FAIL("fork: %m");
      if (!child[i]) in_child(2 + first % 200 + i);
    }
    for (int i = 0; i < 4; i++) {
      int status;
      if (waitpid(child[i], &status, 0) < 0) FAIL("waitpid: %m");
      if (!WIFEXITED(status) || WEXITSTATUS(status) != 2 + first % 200 + i)
        FAIL("child ended with wait status %#x", status);
    }
  }
  if (waitpid(-1, NULL, WNOHANG) != -1) FAIL("there is a child that this program did not fork");
  for (int i = 0; i < THREADS; i++) join_thread(thread[i]);
  say_ok();
}
