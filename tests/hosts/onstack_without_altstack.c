// A handler asks for SA_ONSTACK in threads that have no alternate stack, and then needs 2 MiB of stack.
// Right result: it runs on the thread's own stack.

#include "tests/hosts/host.h"

NOINLINE long hot_onstack_without_altstack(int depth) {
  volatile char frame[1024];
  frame[0] = 1;
  if (depth == 0) spin(5000000);
  return (depth > 0 ? hot_onstack_without_altstack(depth - 1) : 0) + frame[0];
}

static void on_signal(int signal) {
  stack_t stack;
  CHECK(signal == SIGUSR1 && sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
  CHECK(hot_onstack_without_altstack(2000) == 2001);
}

static void* worker(void* unused) {
  while (thread_seconds() < WORK_SECONDS / 2) raise(SIGUSR1);
  return unused;
}

int main(void) {
  handle(SIGUSR1, on_signal, SA_ONSTACK);
  // musl's threads have 128 KiB unless they ask.
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 8 << 20) == 0);
  CHECK(pthread_create(&thread, &attributes, worker, NULL) == 0);
  worker(NULL);
  join_thread(thread);
  say_ok();
}
