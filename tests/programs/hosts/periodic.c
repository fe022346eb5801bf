// periodic SECONDS PERIOD_US user|kernel: spends the first quarter of every period of its CPU time in one function, in
// user code or in system calls, and the rest in another. Prints the share that the first really had.

#include "tests/hosts/host.h"

#include <fcntl.h>

static int zeros = -1;

/// Both return the time when they ended.
NOINLINE double in_first_quarter(double end) {
  static char buffer[256 << 10];
  double now;
  do {
    if (zeros >= 0) CHECK(read(zeros, buffer, sizeof buffer) > 0);
    if (zeros < 0) spin(5000);
  } while ((now = thread_seconds()) < end);
  return now;
}

NOINLINE double in_the_rest(double end) {
  double now;
  do spin(5000);
  while ((now = thread_seconds()) < end);
  return now;
}

int main(int count, char** arguments) {
  CHECK(count == 4);
  const double period = atof(arguments[2]) * 1e-6;
  if (strcmp(arguments[3], "kernel") == 0) zeros = open("/dev/zero", O_RDONLY);
  double now = thread_seconds(), in_first = 0;
  for (double start = now; start < atof(arguments[1]); start += period) {
    in_first += in_first_quarter(start + period / 4) - now;
    now = in_the_rest(start + period);
  }
  printf("%f\n", in_first / now);
}
