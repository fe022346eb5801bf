// Is sent SIGURG and SIGWINCH, which it leaves ignored, while it waits in read.
// Right result: the read goes on until there is something to read.

#include "tests/hosts/host.h"

static int channel[2];

NOINLINE void hot_ignored_signals(void) { work(WORK_SECONDS); }

static void* pester(void* reader) {
  for (int i = 0; i < 20; i++) {
    usleep(1000);
    CHECK(pthread_kill(*(pthread_t*)reader, i % 2 ? SIGURG : SIGWINCH) == 0);
  }
  CHECK(write(channel[1], "x", 1) == 1);
  return NULL;
}

int main(void) {
  CHECK(pipe(channel) == 0);
  pthread_t self = pthread_self();
  const pthread_t thread = start_thread(pester, &self);
  char byte;
  CHECK(read(channel[0], &byte, 1) == 1);
  join_thread(thread);
  hot_ignored_signals();
  say_ok();
}
