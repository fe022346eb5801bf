// Recurses 200,000 frames deep on a 64 MiB thread stack and works at the bottom.
// Right result: every frame is intact on the way back.

#include "tests/hosts/host.h"

enum { DEPTH = 200000 };

NOINLINE void hot_deep_recursion(double seconds) { work(seconds); }

NOINLINE static long descend(long depth) {
  volatile long mark = depth;
  long below = 0;
  if (depth)
    below = descend(depth - 1);
  else
    hot_deep_recursion(WORK_SECONDS);
  return below + mark;
}

static void* worker(void* unused) {
  long sum = descend(DEPTH);
  if (sum != (long)DEPTH * (DEPTH + 1) / 2) FAIL("wrong sum %ld", sum);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_attr_t attr;
  pthread_attr_init(&attr);
  pthread_attr_setstacksize(&attr, 64 << 20);
  if (pthread_create(&thread, &attr, worker, NULL)) FAIL("pthread_create failed");
  join_thread(thread);
  say_ok();
}
