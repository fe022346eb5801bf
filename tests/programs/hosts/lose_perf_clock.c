// Forks twelve children in a row. The last forbids itself perf clocks, and then works for a second.

#include "tests/hosts/seccomp.h"

int main(void) {
  pid_t children[12];
  for (int i = 0; i < 12; i++) {
    if ((children[i] = fork()) != 0) continue;
    if (i == 11) {
      refuse(BY_PRCTL, SYS_perf_event_open, answer_named("errno"));
      work(1);
    }
    _exit(0);
  }
  for (int i = 0; i < 12; i++) expect_success(children[i]);
}
