// Works in a context whose mask blocks every signal, which no hook sees, and then execs with profiling off.
// Right result: the new image has nothing pending, and lives on when it unblocks its signals.

#include "tests/hosts/host.h"

NOINLINE void hot_exec_with_sample_pending(double seconds) { work(seconds); }

int main(int count, char** arguments) {
  if (count > 1) {
    expect_nothing_pending();
    change_mask(SIG_UNBLOCK, every_signal());
    say_ok();
    return 0;
  }
  hot_exec_with_sample_pending(WORK_SECONDS);
  block_unseen(every_signal());
  hot_exec_with_sample_pending(0.02);
  unsetenv("PROFRT");
  execl("/proc/self/exe", arguments[0], "again", NULL);
  FAIL("exec: %m");
}
