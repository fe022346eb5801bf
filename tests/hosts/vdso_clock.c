// Calls clock_gettime(CLOCK_MONOTONIC) in a loop, so most of its time is in the vDSO.
// Right result: the clock never fails or goes back.

#include "tests/hosts/host.h"

NOINLINE void hot_vdso_clock(void) {
  long last = 0;
  while (thread_seconds() < WORK_SECONDS) {
    for (int i = 0; i < 20000; i++) {
      struct timespec t;
      if (clock_gettime(CLOCK_MONOTONIC, &t)) FAIL("clock_gettime: %m");
      long now = t.tv_sec * 1000000000L + t.tv_nsec;
      if (now < last) FAIL("the clock went back by %ld ns", last - now);
      last = now;
    }
  }
}

int main(void) {
  hot_vdso_clock();
  say_ok();
}
