// dodge_ticks: runs short threads one at a time, and only between the kernel's ticks, as a busy machine does. Half of
// their time is spent in `in_user_code`, and half in a system call. Prints the CPU seconds of each half.

#include "tests/hosts/host.h"

#include <fcntl.h>

static double user_seconds, kernel_seconds;
static int zeros;

NOINLINE void in_user_code(void) {
  for (const double end = seconds_on(CLOCK_MONOTONIC) + 150e-6; seconds_on(CLOCK_MONOTONIC) < end;) spin(1000);
}

NOINLINE void in_kernel(void) {
  static char buffer[256 << 10];
  for (const double end = seconds_on(CLOCK_MONOTONIC) + 150e-6; seconds_on(CLOCK_MONOTONIC) < end;)
    CHECK(read(zeros, buffer, sizeof buffer) > 0);
}

static void* short_life(void* unused) {
  const double start = thread_seconds();
  in_user_code();
  const double middle = thread_seconds();
  in_kernel();
  user_seconds += middle - start;
  kernel_seconds += thread_seconds() - middle;
  return unused;
}

int main(void) {
  CHECK((zeros = open("/dev/zero", O_RDONLY)) >= 0);
  struct timespec tick;
  CHECK(clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0);
  while (user_seconds < 0.4) {
    // The coarse clock moves at a tick.
    for (const double last = seconds_on(CLOCK_MONOTONIC_COARSE); seconds_on(CLOCK_MONOTONIC_COARSE) == last;) {
    }
    const double latest = seconds_on(CLOCK_MONOTONIC) + (double)tick.tv_nsec * 0.5e-9;
    while (seconds_on(CLOCK_MONOTONIC) < latest) join_thread(start_thread(short_life, NULL));
  }
  printf("in_user_code %f\nin_kernel %f\n", user_seconds, kernel_seconds);
}
