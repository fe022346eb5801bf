// Children of vfork, which share its memory, reset their handlers, mask and alternate stack before they exec or exit.
// Right result: they see the parent's state at first, and the parent's stays as it was.

#include "tests/hosts/host.h"

static stack_t stack;
static volatile sig_atomic_t handled;

static void on_signal(int signal) { handled += lies_on(stack, &signal); }

NOINLINE void hot_vfork_children(void) { work(WORK_SECONDS / 40); }

NOINLINE static void in_child(int execs) {
  CHECK(is_blocked(SAMPLE_SIGNAL) && signal(SIGUSR1, SIG_DFL) == on_signal);
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  change_mask(SIG_UNBLOCK, every_signal());
  CHECK(!is_blocked(SAMPLE_SIGNAL) && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
  if (execs) execl("/bin/true", "true", NULL);
  _exit(execs);
}

int main(void) {
  stack = use_alternate_stack(64 << 10, 0);
  handle(SIGUSR1, on_signal, SA_ONSTACK);
  change_mask(SIG_BLOCK, every_signal());
  change_mask(SIG_UNBLOCK, only(SIGUSR1));
  for (volatile int round = 1; round <= 40; round++) {
    const pid_t child = vfork();
    if (child == 0) in_child(round % 2);
    expect_success(child);
    hot_vfork_children();
    CHECK(is_blocked(SAMPLE_SIGNAL) && raise(SIGUSR1) == 0 && handled == round);
  }
  say_ok();
}
