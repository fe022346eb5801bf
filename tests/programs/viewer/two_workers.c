/* The main thread and the thread "helper" each compute, allocate and sleep, in the region "job" and under `step`, which
 * is inlined. */
#define _GNU_SOURCE
#include <profrt.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

static void* volatile block;

KEEP static void compute(void) {
  struct timespec used;
  do {
    for (int round = 0; round < 100000; ++round) __asm__ volatile("");
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  } while (used.tv_sec == 0 && used.tv_nsec < 150000000);
}

KEEP static void allocate(void) {
  for (int count = 0; count < 10; ++count) block = malloc(1 << 20);
}

static inline __attribute__((always_inline)) void step(void) {
  compute();
  allocate();
  usleep(50000);
}

KEEP static void job(void) {
  profrt_region_begin("job");
  step();
  profrt_region_end();
}

static void* help(void* unused) {
  pthread_setname_np(pthread_self(), "helper");
  job();
  return unused;
}

int main(void) {
  pthread_t helper;
  pthread_create(&helper, NULL, help, NULL);
  job();
  return pthread_join(helper, NULL);
}
