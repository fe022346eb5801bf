// The main thread calls pthread_exit, and another works on after it has gone.
// Right result: the process ends, running its exit handlers, when that one returns.

#include "tests/hosts/host.h"

static pthread_t main_thread;

NOINLINE void* hot_main_thread_exits(void* unused) {
  join_thread(main_thread);
  work(WORK_SECONDS);
  return unused;
}

int main(void) {
  main_thread = pthread_self();
  atexit(say_ok);
  start_thread(hot_main_thread_exits, NULL);
  pthread_exit(NULL);
}
