// Blocks all signals in every thread; three threads work while another sigwait()s on the full set.
// Right result: no signal arrives or is left pending.

#include "tests/hosts/host.h"

static sigset_t all;

NOINLINE void hot_masked_threads(double seconds) { work(seconds); }

static void* waiter(void* unused) {
  int sig;
  if (sigwait(&all, &sig)) FAIL("sigwait failed");
  FAIL("sigwait got signal %d (%s)", sig, strsignal(sig));
  return unused;
}

static void* worker(void* unused) {
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  hot_masked_threads(WORK_SECONDS / 3);
  expect_nothing_pending();
  return unused;
}

int main(void) {
  pthread_t working[3];
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  start_thread(waiter, NULL);
  for (int i = 0; i < 3; i++) working[i] = start_thread(worker, NULL);
  for (int i = 0; i < 3; i++) join_thread(working[i]);
  say_ok();
}
