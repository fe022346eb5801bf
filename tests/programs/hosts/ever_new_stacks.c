// ever_new_stacks SECONDS: works at the bottom of deep stacks that all differ, so that its profile grows quickly.
// With a second argument it prints the CPU time that it really took, and otherwise "ok".

#include "tests/hosts/host.h"

static unsigned seed = 1;
static long descend(int depth);

NOINLINE static long turn_left(int depth) { return descend(depth) + 1; }
NOINLINE static long turn_right(int depth) { return descend(depth) - 1; }

NOINLINE static long descend(int depth) {
  volatile long result = 0;
  if (depth == 0) {
    spin(50000);
  } else {
    result = rand_r(&seed) % 2 ? turn_left(depth - 1) : turn_right(depth - 1);
  }
  return result;
}

int main(int count, char** arguments) {
  CHECK(count == 2 || count == 3);
  // At 20 Hz one sample is a twentieth of a second, so next to none may land in the reading of the clock.
  while (thread_seconds() < atof(arguments[1])) {
    for (int i = 0; i < 50; i++) descend(200);
  }
  if (count == 3) printf("%f\n", process_seconds());
  if (count == 2) say_ok();
}
