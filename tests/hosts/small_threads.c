// Keeps 300 detached threads alive at once, each on the smallest stack that libc allows.

#include "tests/hosts/host.h"

#include <limits.h>

#ifndef STEPS_OF_A_THREAD
#define STEPS_OF_A_THREAD 3000000
#endif

enum { THREADS = 300 };
static pthread_barrier_t everyone;

NOINLINE void* hot_small_threads(void* unused) {
  pthread_barrier_wait(&everyone);
  // Not `work`: a thread this short that reads its clock would see no tick on a busy machine.
  // It must outlast a period of the perf clock even on a fast processor.
  spin(STEPS_OF_A_THREAD);
  pthread_barrier_wait(&everyone);
  return unused;
}

int main(void) {
  pthread_attr_t attributes;
  CHECK(pthread_barrier_init(&everyone, NULL, THREADS + 1) == 0 && pthread_attr_init(&attributes) == 0);
  CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
  CHECK(pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED) == 0);
  for (int i = 0; i < THREADS; i++) {
    pthread_t thread;
    CHECK(pthread_create(&thread, &attributes, hot_small_threads, NULL) == 0);
  }
  pthread_barrier_wait(&everyone);
  pthread_barrier_wait(&everyone);
  say_ok();
}
