// Installs its own SIGPROF handler and a 100 Hz ITIMER_PROF, then works for 1 s of CPU.
// Right result: it counts 75 to 125 ticks.

#include "tests/hosts/host.h"

#include <sys/time.h>

static volatile sig_atomic_t ticks;

static void on_tick(int sig) {
  (void)sig;
  ticks++;
}

NOINLINE void hot_own_sigprof(double seconds) {
  double end = thread_seconds() + seconds;
  while (thread_seconds() < end) spin(5000000);
}

int main(void) {
  struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
  struct itimerval on = {{0, 10000}, {0, 10000}}, off = {{0, 0}, {0, 0}};
  if (sigaction(SIGPROF, &action, NULL) || setitimer(ITIMER_PROF, &on, NULL)) FAIL("setup: %m");
  hot_own_sigprof(1.0);
  setitimer(ITIMER_PROF, &off, NULL);
  int seen = ticks;
  if (seen < 75 || seen > 125) FAIL("%d ticks, expected about 100", seen);
  say_ok();
}
