// Calls exit while other threads work and start more threads, and works in an exit handler and a destructor too.

#include "tests/hosts/host.h"

NOINLINE void hot_exit_while_busy(double seconds) { work(seconds); }

NOINLINE void* hot_exit_while_busy_briefly(void* unused) {
  // Not `work`: a thread this short that reads its clock would see no tick on a busy machine.
  spin(1000000);
  return unused;
}

static void* endless(void* unused) {
  for (;;) join_thread(start_thread(hot_exit_while_busy_briefly, NULL));
  return unused;
}

static void at_exit(void) { hot_exit_while_busy(WORK_SECONDS / 6); }

__attribute__((destructor)) static void last(void) {
  hot_exit_while_busy(WORK_SECONDS / 6);
  say_ok();
}

int main(void) {
  atexit(at_exit);
  for (int i = 0; i < 2; i++) start_thread(endless, NULL);
  hot_exit_while_busy(WORK_SECONDS / 6);
  exit(0);
}
