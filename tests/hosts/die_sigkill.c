// Works, then sends itself SIGKILL.
// Right result: prints "ok", then is killed by SIGKILL.

#include "tests/hosts/host.h"

NOINLINE void hot_die_sigkill(double seconds) { work(seconds); }

int main(void) {
  hot_die_sigkill(WORK_SECONDS);
  say_ok();
  kill(getpid(), SIGKILL);
  FAIL("survived SIGKILL");
}
