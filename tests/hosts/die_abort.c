// Works, then calls abort().
// Right result: prints "ok", then is killed by SIGABRT.

#include "tests/hosts/host.h"

NOINLINE void hot_die_abort(double seconds) { work(seconds); }

int main(void) {
  hot_die_abort(WORK_SECONDS);
  say_ok();
  abort();
}
