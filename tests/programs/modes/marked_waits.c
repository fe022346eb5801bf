// Sleeps inside a region, while paused, after both, and with every descriptor taken.
#include <profrt.h>
#include <sys/resource.h>
#include <unistd.h>

#define SLEEPER(name)                      \
  __attribute__((noipa)) void name(void) { \
    usleep(250000);                        \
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
