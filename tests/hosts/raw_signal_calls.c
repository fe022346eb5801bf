// Does through syscall() what others leave to libc: resets every handler, blocks every signal, sets an alternate stack
// and a handler that needs much of it, and execs with its mask in force.
// Right result: each call reports what was set, the handler runs on that stack, and the new image has nothing pending.

#include "tests/hosts/host.h"

#include <sys/syscall.h>

struct kernel_action {
  void (*handler)(int);
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};

static stack_t alternate;
static volatile sig_atomic_t handled;

NOINLINE void hot_raw_signal_calls(void) { work(WORK_SECONDS / 4); }

static struct kernel_action swap_action(int signal, const struct kernel_action* wanted) {
  struct kernel_action before;
  CHECK(syscall(SYS_rt_sigaction, signal, wanted, &before, sizeof before.mask) == 0);
  return before;
}

static uint64_t swap_mask(uint64_t wanted) {
  struct {
    uint64_t mask, after;
  } before = {0, 7};
  CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &wanted, &before.mask, sizeof wanted) == 0 && before.after == 7);
  return before.mask;
}

static void on_signal(int signal) {
  volatile char frame[512 << 10];
  for (size_t at = sizeof frame; at > 0; at -= PAGE) frame[at - 1] = 1;
  CHECK(lies_on(alternate, frame));
  hot_raw_signal_calls();
  handled += signal == SIGUSR1;
}

int main(int count, char** arguments) {
  const uint64_t all = ~(uint64_t)0 & ~(1 << (SIGKILL - 1) | 1 << (SIGSTOP - 1));
  if (count > 1) {
    expect_nothing_pending();
    CHECK(swap_mask(0) == all);
    say_ok();
    return 0;
  }

  for (int signal = 1; signal < NSIG; signal++) {
    if (signal == SIGKILL || signal == SIGSTOP) continue;
    const struct kernel_action before = swap_action(signal, &(struct kernel_action){.handler = SIG_DFL});
    CHECK(before.handler == SIG_DFL || before.handler == SIG_IGN || !can_be_handled(signal));
    CHECK(swap_action(signal, NULL).flags == 0);
  }
  CHECK(syscall(SYS_rt_sigaction, SAMPLE_SIGNAL, 8, NULL, 8) == -1 && errno == EFAULT);
  CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, 8, NULL, 8) == -1 && errno == EFAULT);
  CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, 4) == -1 && errno == EINVAL);
  hot_raw_signal_calls();

  stack_t before;
  alternate = (stack_t){guarded_memory(1 << 20), 0, 1 << 20};
  CHECK(syscall(SYS_sigaltstack, &alternate, &before) == 0 && before.ss_flags == SS_DISABLE);
  handle(SIGUSR2, SIG_IGN, 0);
  struct kernel_action action = swap_action(SIGUSR2, NULL);  // For libc's restorer.
  action.handler = on_signal;
  action.flags |= SA_ONSTACK;
  swap_action(SIGUSR1, &action);
  const struct kernel_action read_back = swap_action(SIGUSR1, NULL);
  CHECK(memcmp(&read_back, &action, sizeof action) == 0 && raise(SIGUSR1) == 0 && handled == 1);

  swap_mask(all);
  hot_raw_signal_calls();
  hot_raw_signal_calls();
  expect_nothing_pending();
  CHECK(swap_mask(all) == all);
  unsetenv("PROFRT");
  syscall(SYS_execve, "/proc/self/exe", (char*[]){arguments[0], "again", NULL}, environ);
  FAIL("exec: %m");
}
