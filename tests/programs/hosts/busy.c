// busy [SECONDS]: works that long in all, in the main thread, another thread and a forked child, and prints "ok".

#include "tests/hosts/host.h"

static double seconds_each = 0.1;

NOINLINE void* hot_busy(void* unused) {
  work(seconds_each);
  return unused;
}

int main(int count, char** arguments) {
  if (count > 1) seconds_each = atof(arguments[1]) / 3;
  hot_busy(NULL);
  join_thread(start_thread(hot_busy, NULL));
  const pid_t child = fork();
  if (child == 0) _exit(hot_busy(NULL) != NULL);
  expect_success(child);
  say_ok();
}
