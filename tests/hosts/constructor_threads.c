// Works only in threads that a library's constructor starts, with every signal blocked, before the program's own
// constructors run. The library is this file with -DLIBRARY.

#include "tests/hosts/host.h"

void join_early_threads(void);

#ifdef LIBRARY

static pthread_t threads[2];

NOINLINE void* hot_constructor_threads(void* unused) {
  work(WORK_SECONDS / 2);
  expect_nothing_pending();
  return unused;
}

__attribute__((constructor)) static void start_early_threads(void) {
  change_mask(SIG_BLOCK, every_signal());
  for (size_t i = 0; i < COUNT(threads); i++) threads[i] = start_thread(hot_constructor_threads, NULL);
  change_mask(SIG_UNBLOCK, every_signal());
}

void join_early_threads(void) {
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
}

#else

int main(void) {
  join_early_threads();
  say_ok();
}

#endif
