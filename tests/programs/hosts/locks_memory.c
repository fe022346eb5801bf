// Locks all its memory, now and to come, and then works in a new thread. Prints how many KiB are locked and resident.

#include "tests/hosts/host.h"

static char untouched[1 << 20];

NOINLINE void* hot_locks_memory(void* unused) {
  work(0.05);
  return unused;
}

static int is_resident(void* address) {
  unsigned char flags = 0;
  return mincore((void*)((uintptr_t)address & -PAGE), PAGE, &flags) == 0 && flags & 1;
}

int main(void) {
  CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
  CHECK(is_resident(untouched + sizeof untouched / 2) && is_resident(guarded_memory(PAGE)));
  pthread_attr_t small;
  pthread_t thread;
  CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 64 << 10) == 0);
  CHECK(pthread_create(&thread, &small, hot_locks_memory, NULL) == 0);
  join_thread(thread);

  FILE* const status = fopen("/proc/self/status", "r");
  for (char line[256]; fgets(line, sizeof line, status) != NULL;) {
    if (strncmp(line, "VmLck:", 6) == 0 || strncmp(line, "VmRSS:", 6) == 0) printf("%ld\n", atol(line + 6));
  }
}
