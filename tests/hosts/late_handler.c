// Starts to handle the samples' signal while other threads are busy or asleep, with a handler that resets itself.
// Right result: it runs once, for the one signal that is sent, and no sleep is cut short.

#include "tests/hosts/host.h"

static volatile sig_atomic_t handled;

static void on_signal(int signal) { handled += signal == SAMPLE_SIGNAL; }

NOINLINE void* hot_late_handler(void* unused) {
  while (thread_seconds() < WORK_SECONDS / 3) {
    work(5e-3);
    CHECK(usleep(1000) == 0);
  }
  return unused;
}

int main(void) {
  const pthread_t threads[] = {start_thread(hot_late_handler, NULL), start_thread(hot_late_handler, NULL)};
  work(0.02);
  handle(SAMPLE_SIGNAL, on_signal, SA_RESETHAND);
  hot_late_handler(NULL);
  CHECK(handled == 0 && raise(SAMPLE_SIGNAL) == 0 && handled == 1);
  CHECK(signal(SAMPLE_SIGNAL, SIG_DFL) == SIG_DFL);
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
  say_ok();
}
