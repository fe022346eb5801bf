/* The program behind tests/profiles: two threads that compute, allocate and sleep inside nested regions. */

#define _GNU_SOURCE
#include <profrt.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void* volatile kept;
static volatile long sink;

__attribute__((noipa)) static void compute(int depth) {
  if (depth > 0) compute(depth - 1);
  for (int i = 0; i < 300000; ++i) sink += i;
}

static void* work(void* name) {
  pthread_setname_np(pthread_self(), name);
  profrt_label("worker", name);
  profrt_region_begin("work");
  for (int round = 0; round < 12; ++round) {
    profrt_region_begin(round % 2 == 0 ? "even" : "odd");
    compute(round % 5);
    void* volatile freed = malloc(200000);
    free(freed);
    kept = calloc(1, 100000);
    profrt_region_end();
    usleep(1000);
  }
  profrt_region_end();
  return NULL;
}

int main(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, work, "second") != 0) return 1;
  work("first");
  return pthread_join(thread, NULL);
}
