// Uses the System V and BSD calls on every signal: sigset, sigignore, sighold, sigrelse, siginterrupt and sigsetmask.
// Right result: no signal arrives or is left pending, and each call reports the state that the others set.

#include "tests/hosts/host.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void on_signal(int signal) { FAIL("got signal %d, which nobody sent", signal); }

static int restarts(struct sigaction action) { return (action.sa_flags & SA_RESTART) != 0; }

NOINLINE void hot_old_signal_calls(void) {
  work(WORK_SECONDS / 5);
  expect_nothing_pending();
}

#define FOR_EACH_SIGNAL(statement)                \
  for (int number = 1; number < NSIG; number++) { \
    if (can_be_handled(number)) statement;        \
  }

int main(void) {
  FOR_EACH_SIGNAL(CHECK(sigignore(number) == 0))
  hot_old_signal_calls();
  FOR_EACH_SIGNAL(CHECK(sigset(number, on_signal) == SIG_IGN && siginterrupt(number, 1) == 0))
  hot_old_signal_calls();
  FOR_EACH_SIGNAL(CHECK(sigset(number, SIG_DFL) == on_signal && sighold(number) == 0 && is_blocked(number)))
  hot_old_signal_calls();
  FOR_EACH_SIGNAL(CHECK(sigrelse(number) == 0 && !is_blocked(number)))
#ifdef __GLIBC__  // musl has neither call, and its `signal` forgets siginterrupt.
  CHECK(sigblock(~0) == 0);
  hot_old_signal_calls();
  CHECK((sigsetmask(0) & 1 << (SAMPLE_SIGNAL - 1)) != 0 && !is_blocked(SAMPLE_SIGNAL));
  hot_old_signal_calls();
  for (int interrupts = 1; interrupts >= 0; interrupts--) {
    struct sigaction action;
    FOR_EACH_SIGNAL(CHECK(siginterrupt(number, interrupts) == 0 && signal(number, on_signal) != SIG_ERR))
    FOR_EACH_SIGNAL(CHECK(sigaction(number, NULL, &action) == 0 && restarts(action) != interrupts))
  }
#else
  struct sigaction action;
  FOR_EACH_SIGNAL(CHECK(siginterrupt(number, 1) == 0 && signal(number, on_signal) != SIG_ERR))
  FOR_EACH_SIGNAL(CHECK(sigaction(number, NULL, &action) == 0 && restarts(action)))
  FOR_EACH_SIGNAL(CHECK(sigaction(number, NULL, &action) == 0 && !sigismember(&action.sa_mask, number)))
#endif
  say_ok();
}
