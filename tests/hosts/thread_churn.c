// Creates and joins thousands of threads, four at a time, that each work for about 200 microseconds.

#include "tests/hosts/host.h"

NOINLINE void hot_thread_churn(double seconds) { work(seconds); }

static void* worker(void* token) {
  hot_thread_churn(200e-6);
  return token;
}

int main(void) {
  enum { BATCH = 4 };
  pthread_t thread[BATCH];
  // Only the kernel's tick sees such threads, and it takes this long for enough of those.
  while (process_seconds() < WORK_SECONDS + 0.3) {
    for (long i = 0; i < BATCH; i++) thread[i] = start_thread(worker, (void*)i);
    for (long i = 0; i < BATCH; i++) {
      void* token;
      if (pthread_join(thread[i], &token) || token != (void*)i) FAIL("wrong thread result");
    }
  }
  say_ok();
}
