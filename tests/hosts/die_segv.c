// Works, then writes to an inaccessible page.
// Right result: prints "ok", then is killed by SIGSEGV.

#include "tests/hosts/host.h"

NOINLINE void hot_die_segv(double seconds) { work(seconds); }

int main(void) {
  hot_die_segv(WORK_SECONDS);
  say_ok();
  volatile char* page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) FAIL("mmap: %m");
  *page = 1;
  FAIL("survived the fault");
}
