// Leaves calls by longjmp, and by siglongjmp a SIGSEGV handler that blocks everything and runs on an alternate stack.
// Right result: after each jump the mask is as it was, and the alternate stack is free.

#include "tests/hosts/host.h"

#include <setjmp.h>

static jmp_buf plain;
static sigjmp_buf with_mask;

NOINLINE static void jump_back(void) { longjmp(plain, 1); }

static void on_fault(int signal) {
  spin(5000);
  siglongjmp(with_mask, signal);
}

NOINLINE void hot_long_jumps(volatile char* forbidden) {
  for (volatile int i = 0; i < 500; i++) {
    if (setjmp(plain) == 0) jump_back();
  }
  if (sigsetjmp(with_mask, 1) == 0) {
    *forbidden = 1;
    FAIL("survived the fault");
  }
  stack_t stack;
  CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == 0);
  CHECK(!is_blocked(SIGSEGV) && !is_blocked(SAMPLE_SIGNAL) && is_blocked(SIGUSR2));
}

int main(void) {
  const stack_t stack = use_alternate_stack(64 << 10, 0);
  const struct sigaction action = {.sa_handler = on_fault, .sa_mask = every_signal(), .sa_flags = SA_ONSTACK};
  CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
  change_mask(SIG_BLOCK, only(SIGUSR2));
  while (thread_seconds() < WORK_SECONDS) hot_long_jumps((char*)stack.ss_sp - 1);
  say_ok();
}
