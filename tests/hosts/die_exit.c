// Works, then calls _exit(0), so no exit handler or destructor runs.
// Right result: prints "ok", then exits 0.

#include "tests/hosts/host.h"

NOINLINE void hot_die_exit(double seconds) { work(seconds); }

int main(void) {
  hot_die_exit(WORK_SECONDS);
  say_ok();
  _exit(0);
}
