// A thread overflows its stack again and again, and catches that on an alternate stack.
// Right result: every fault is in the guard page.

#include "tests/hosts/host.h"

#include <setjmp.h>

static sigjmp_buf recovery;
static char* stack_low;

static void on_fault(int signal, siginfo_t* info, void* context) {
  CHECK(context != NULL && (char*)info->si_addr < stack_low && (char*)info->si_addr >= stack_low - PAGE);
  siglongjmp(recovery, signal);
}

NOINLINE long hot_caught_overflow(long depth) {
  volatile long frame[32];
  frame[0] = depth;
  spin(2000);
  return depth < 0 ? 0 : hot_caught_overflow(depth + 1) + frame[0];
}

static void* worker(void* unused) {
  use_alternate_stack(32 << 10, 0);
  while (thread_seconds() < WORK_SECONDS) {
    if (sigsetjmp(recovery, 1) == 0) FAIL("the stack held %ld", hot_caught_overflow(0));
  }
  return unused;
}

int main(void) {
  const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  pthread_attr_t attributes;
  pthread_t thread;
  stack_low = guarded_memory(128 << 10);
  CHECK(sigaction(SIGSEGV, &action, NULL) == 0 && pthread_attr_init(&attributes) == 0);
  CHECK(pthread_attr_setstack(&attributes, stack_low, 128 << 10) == 0);
  CHECK(pthread_create(&thread, &attributes, worker, NULL) == 0);
  join_thread(thread);
  say_ok();
}
