// Reads back its handlers, masks and alternate stack: at the start, after setting them, in a handler, in a new thread
// and in a forked child. Right result: all are as it set them.

#include "tests/hosts/host.h"

static void on_signal(int signal) {
  CHECK(is_blocked(signal) && is_blocked(SAMPLE_SIGNAL) && is_blocked(NEXT_SAMPLE_SIGNAL));
}

NOINLINE void hot_read_signal_state(void) { work(WORK_SECONDS / 8); }

static void expect_mask(sigset_t mask) {
  hot_read_signal_state();
  for (int signal = 1; signal < NSIG; signal++) {
    if (can_be_handled(signal) && is_blocked(signal) != sigismember(&mask, signal)) FAIL("mask of signal %d", signal);
  }
  expect_nothing_pending();
}

static void expect_stack(stack_t wanted) {
  stack_t stack;
  CHECK(sigaltstack(NULL, &stack) == 0);
  CHECK(stack.ss_sp == wanted.ss_sp && stack.ss_size == wanted.ss_size && stack.ss_flags == wanted.ss_flags);
}

static void expect_action(int signal, struct sigaction wanted) {
  struct sigaction action;
  const int flags = SA_ONSTACK | SA_SIGINFO | SA_RESTART | SA_NODEFER;
  CHECK(sigaction(signal, NULL, &action) == 0);
  if (action.sa_handler != wanted.sa_handler || (action.sa_flags & flags) != wanted.sa_flags ||
      sigismember(&action.sa_mask, SAMPLE_SIGNAL) != sigismember(&wanted.sa_mask, SAMPLE_SIGNAL) ||
      sigismember(&action.sa_mask, NEXT_SAMPLE_SIGNAL) != sigismember(&wanted.sa_mask, NEXT_SAMPLE_SIGNAL)) {
    FAIL("action of signal %d", signal);
  }
}

static void* in_thread(void* mask) {
  expect_mask(*(sigset_t*)mask);
  expect_stack((stack_t){.ss_flags = SS_DISABLE});
  return NULL;
}

int main(void) {
  expect_action(SIGBUS, (struct sigaction){.sa_handler = SIG_DFL});
  for (int signal = SIGURG; signal < NSIG; signal++) {
    if (can_be_handled(signal)) expect_action(signal, (struct sigaction){.sa_handler = SIG_DFL});
  }
  expect_stack((stack_t){.ss_flags = SS_DISABLE});
  const stack_t stack = use_alternate_stack(64 << 10, 0);

  sigset_t masks[] = {only(SAMPLE_SIGNAL), every_signal(), only(NEXT_SAMPLE_SIGNAL)};
  for (size_t i = 0; i < COUNT(masks); i++) {
    change_mask(SIG_SETMASK, masks[i]);
    expect_mask(masks[i]);
    join_thread(start_thread(in_thread, &masks[i]));
  }

  const struct sigaction action = {.sa_handler = on_signal, .sa_mask = every_signal(), .sa_flags = SA_ONSTACK};
  for (int signal = 1; signal < NSIG; signal++) {
    if (can_be_handled(signal)) CHECK(sigaction(signal, &action, NULL) == 0);
  }
  raise(SIGUSR1);
  raise(SAMPLE_SIGNAL);
  const pid_t child = fork();
  expect_mask(only(NEXT_SAMPLE_SIGNAL));
  expect_stack(stack);
  for (int signal = 1; signal < NSIG; signal++) {
    if (can_be_handled(signal)) expect_action(signal, action);
  }
  if (child == 0) _exit(0);
  handle(SIGCHLD, SIG_DFL, 0);
  expect_success(child);
  say_ok();
}
