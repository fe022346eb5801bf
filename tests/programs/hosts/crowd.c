// crowd EACH_US: starts a thousand threads, which wait for each other and then work for about that long. Prints the CPU
// time that the work really took.

#include "tests/hosts/host.h"

enum { THREADS = 1000 };
static pthread_barrier_t everyone;
static long steps;

NOINLINE void in_crowd(void) { spin(steps); }

static void* run(void* seconds) {
  pthread_barrier_wait(&everyone);
  const double start = thread_seconds();
  in_crowd();
  *(double*)seconds = thread_seconds() - start;
  return NULL;
}

int main(int count, char** arguments) {
  CHECK(count == 2 && pthread_barrier_init(&everyone, NULL, THREADS) == 0);
  steps = 1000 * atol(arguments[1]);
  static pthread_t threads[THREADS];
  static double seconds[THREADS];
  for (int i = 0; i < THREADS; i++) threads[i] = start_thread(run, &seconds[i]);
  double total = 0;
  for (int i = 0; i < THREADS; i++) {
    join_thread(threads[i]);
    total += seconds[i];
  }
  printf("%f\n", total);
}
