// periodic SECONDS PERIOD_US user|kernel: spends the first quarter of every period in one function, in user code or in
// system calls, and the rest in another. Prints the share of its CPU time that the first really had.
//
// The periods follow the monotonic clock, as the kernel's tick does. Reading that clock is no system call, whereas
// polling the CPU clock would put a seventh of the "user" code in the kernel, where only ticks can see it.

#include "tests/hosts/host.h"

#include <fcntl.h>

static int zeros = -1;

NOINLINE void in_first_quarter(double end) {
  static char buffer[256 << 10];
  while (seconds_on(CLOCK_MONOTONIC) < end) {
    if (zeros >= 0) CHECK(read(zeros, buffer, sizeof buffer) > 0);
    if (zeros < 0) spin(5000);
  }
}

NOINLINE void in_the_rest(double end) {
  while (seconds_on(CLOCK_MONOTONIC) < end) spin(5000);
}

int main(int count, char** arguments) {
  CHECK(count == 4);
  const double seconds = atof(arguments[1]), period = atof(arguments[2]) * 1e-6;
  if (strcmp(arguments[3], "kernel") == 0) zeros = open("/dev/zero", O_RDONLY);
  double used = thread_seconds(), in_first = 0;
  for (double start = seconds_on(CLOCK_MONOTONIC); used < seconds; start += period) {
    // Periods that passed while another program had the processor.
    while (start + period < seconds_on(CLOCK_MONOTONIC)) start += period;
    in_first_quarter(start + period / 4);
    in_first += thread_seconds() - used;
    in_the_rest(start + period);
    used = thread_seconds();
  }
  printf("%f\n", in_first / used);
}
