// Sleeps inside a region, while paused, after both, and with every descriptor taken.
#include <profrt.h>
#include <sys/resource.h>
#include <unistd.h>

static long sleeps_of_all_threads(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw;
}

// The only other thread is the profiler's, which sleeps between looks. On a busy machine it can miss a whole wait.
static void sleep_until_looked_at(void) {
  for (int tries = 0; tries < 100; tries++) {
    const long before = sleeps_of_all_threads();
    usleep(100000);
    if (sleeps_of_all_threads() - before >= 10) return;
  }
}

#define SLEEPER(name)                      \
  __attribute__((noipa)) void name(void) { \
    sleep_until_looked_at();               \
    __asm__ volatile("");                  \
  }
SLEEPER(in_region)
SLEEPER(while_paused)
SLEEPER(afterwards)
SLEEPER(with_no_descriptor)

int main(void) {
  profrt_region_begin("marked");
  in_region();
  profrt_region_end();
  profrt_pause();
  while_paused();
  profrt_resume();
  afterwards();
  if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16}) != 0) return 1;
  while (dup(STDOUT_FILENO) >= 0) {
  }
  with_no_descriptor();
}
