// Sends each signal that could carry samples to a child that has left it alone. Right result: the child dies of it.

#include "tests/hosts/host.h"

NOINLINE void hot_fatal_signals(void) { work(WORK_SECONDS / 8); }

int main(void) {
  const int signals[] = {SIGVTALRM, SIGPROF, SIGPWR, SIGRTMAX - 3};
  for (size_t i = 0; i < COUNT(signals); i++) {
    hot_fatal_signals();
    const pid_t child = fork();
    if (child == 0) {
      hot_fatal_signals();
      _exit(i % 2 ? raise(signals[i]) : kill(getpid(), signals[i]));
    }
    expect_death_by(signals[i], child);
    // Samples move on to the next.
    handle(signals[i], SIG_IGN, 0);
  }
  say_ok();
}
