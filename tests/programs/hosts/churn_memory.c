// Starts and ends threads. After 1,000 and after 11,000 it prints its address space and its resident private memory
// in KiB, its mappings and its timers.

#include "tests/programs/hosts/proc_files.h"

static void* worker(void* number) {
  // Some live long enough for every clock.
  work((intptr_t)number % 200 == 0 ? 10e-3 : 20e-6);
  return NULL;
}

static void churn(intptr_t threads) {
  for (intptr_t i = 0; i < threads; i += 2) {
    const pthread_t pair[] = {start_thread(worker, (void*)i), start_thread(worker, (void*)(i + 1))};
    for (size_t j = 0; j < COUNT(pair); j++) join_thread(pair[j]);
  }
  printf("%ld %ld %ld %ld\n", read_from("/proc/self/status", "VmSize:", 0),
         read_from("/proc/self/status", "RssAnon:", 0), read_from("/proc/self/maps", "", 1),
         read_from("/proc/self/timers", "ID:", 1));
}

int main(void) {
  churn(1000);
  churn(10000);
}
