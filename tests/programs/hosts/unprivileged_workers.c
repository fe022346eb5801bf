// As servers do, forks workers that give up root at once, and leaves all the work to them.

#include "tests/hosts/nobody.h"

NOINLINE void hot_unprivileged_workers(double seconds) { work(seconds); }

int main(void) {
  for (int i = 0; i < 2; i++) {
    const pid_t child = fork();
    if (child == 0) {
      become_nobody();
      hot_unprivileged_workers(WORK_SECONDS / 2);
      exit(0);
    }
    expect_success(child);
  }
  say_ok();
}
