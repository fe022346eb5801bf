// Lowers its own limits on address space, file size and descriptors, and then uses what they leave it.

#include "tests/hosts/host.h"

#include <sys/resource.h>

NOINLINE void* hot_own_limits(void* unused) {
  work(WORK_SECONDS / 2);
  return unused;
}

static void limit(int resource, rlim_t most) { CHECK(setrlimit(resource, &(struct rlimit){most, most}) == 0); }

int main(void) {
  limit(RLIMIT_AS, 400 << 20);
  limit(RLIMIT_FSIZE, 0);
  limit(RLIMIT_NOFILE, 8);
  char* volatile memory = malloc(200 << 20);
  CHECK(memory != NULL);
  for (int descriptor = 3; descriptor < 8; descriptor++) CHECK(dup(0) == descriptor);
  join_thread(start_thread(hot_own_limits, NULL));
  hot_own_limits(NULL);
  free(memory);
  say_ok();
}
