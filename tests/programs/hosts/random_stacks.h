#pragma once

// Work at the bottom of deep stacks that all differ, so that its profile grows quickly.

#include "tests/hosts/host.h"

static _Thread_local unsigned seed;
static long descend(int depth);

NOINLINE static long turn_left(int depth) { return descend(depth) + 1; }
NOINLINE static long turn_right(int depth) { return descend(depth) - 1; }

NOINLINE static long descend(int depth) {
  volatile long result = 0;
  if (depth == 0) {
    void* volatile block = malloc(100);
    spin(50000);
    free(block);
  }
  if (depth != 0) result = rand_r(&seed) % 2 ? turn_left(depth - 1) : turn_right(depth - 1);
  return result;
}

/// At 20 Hz one sample is a twentieth of a second, so next to none may land in the reading of the clock.
ALWAYS_INLINE void wander(double seconds) {
  for (const double end = thread_seconds() + seconds; thread_seconds() < end;) {
    for (int i = 0; i < 50; i++) descend(200);
  }
}
