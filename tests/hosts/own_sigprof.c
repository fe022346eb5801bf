// Installs its own SIGPROF handler and a 100 Hz ITIMER_PROF, then works for 0.4 s of CPU.
// Right result: it counts 35 to 45 ticks.

#include "tests/hosts/host.h"

#include <sys/time.h>

static volatile sig_atomic_t ticks;

static void on_tick(int sig) {
  (void)sig;
  ticks++;
}

/// The clock that ITIMER_PROF runs on. It counts ticks, so on a busy machine it strays from the exact one.
static const clockid_t profiling_clock = -8;

NOINLINE void hot_own_sigprof(double seconds) {
  for (const double end = seconds_on(profiling_clock) + seconds; seconds_on(profiling_clock) < end;) spin(200000);
}

int main(void) {
  struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
  struct itimerval on = {{0, 10000}, {0, 10000}}, off = {{0, 0}, {0, 0}};
  if (sigaction(SIGPROF, &action, NULL) || setitimer(ITIMER_PROF, &on, NULL)) FAIL("setup: %m");
  hot_own_sigprof(0.4);
  setitimer(ITIMER_PROF, &off, NULL);
  int seen = ticks;
  if (seen < 35 || seen > 45) FAIL("%d ticks, expected about 40", seen);
  say_ok();
}
