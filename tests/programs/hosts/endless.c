// Works in two threads until it is killed. It never reads its CPU clock: on a busy machine that can switch a thread out
// just before each tick, for tens of milliseconds on end.

#include "tests/hosts/host.h"

NOINLINE void* hot_endless(void* unused) {
  for (;;) spin(1000000);
  return unused;
}

int main(void) {
  start_thread(hot_endless, NULL);
  hot_endless(NULL);
}
