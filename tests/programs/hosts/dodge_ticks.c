// dodge_ticks SECONDS [children]: runs short threads or forked children one at a time, and only between the kernel's
// ticks, as a busy machine does. They spend SECONDS in `in_user_code`, and at least as long in a system call.
// Prints the CPU seconds of each.

#include "tests/hosts/host.h"

#include <fcntl.h>

static struct Spent {
  double user_seconds, kernel_seconds;
}* spent;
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
  spent->user_seconds += middle - start;
  spent->kernel_seconds += thread_seconds() - middle;
  return unused;
}

static void run_child(void) {
  const pid_t child = fork();
  if (child != 0) return expect_success(child);
  const double start = thread_seconds();
  for (int i = 0; i < 7; i++) in_kernel();
  const double middle = thread_seconds();
  for (int i = 0; i < 5; i++) in_user_code();
  spent->kernel_seconds += middle - start;
  spent->user_seconds += thread_seconds() - middle;
  _exit(0);
}

int main(int argc, char** argv) {
  spent = mmap(NULL, sizeof *spent, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(argc > 1 && spent != MAP_FAILED);
  CHECK((zeros = open("/dev/zero", O_RDONLY)) >= 0);
  struct timespec tick;
  CHECK(clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0);
  while (spent->user_seconds < atof(argv[1])) {
    // The coarse clock moves at a tick.
    for (const double last = seconds_on(CLOCK_MONOTONIC_COARSE); seconds_on(CLOCK_MONOTONIC_COARSE) == last;) {
    }
    const double latest = seconds_on(CLOCK_MONOTONIC) + (double)tick.tv_nsec * 0.5e-9;
    if (argc > 2) run_child();
    while (argc == 2 && seconds_on(CLOCK_MONOTONIC) < latest) join_thread(start_thread(short_life, NULL));
  }
  printf("in_user_code %f\nin_kernel %f\n", spent->user_seconds, spent->kernel_seconds);
}
