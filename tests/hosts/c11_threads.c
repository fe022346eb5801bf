// Works only in threads from thrd_create. Right result: each gives its own result, by return or by thrd_exit.

#include "tests/hosts/host.h"

#include <threads.h>

NOINLINE int hot_c11_threads(void* number) {
  work(WORK_SECONDS / 4);
  if ((intptr_t)number % 2) thrd_exit(-(int)(intptr_t)number);
  return -(int)(intptr_t)number;
}

int main(void) {
  thrd_t threads[4];
  for (intptr_t i = 0; i < 4; i++) CHECK(thrd_create(&threads[i], hot_c11_threads, (void*)i) == thrd_success);
  for (int i = 0, result; i < 4; i++) CHECK(thrd_join(threads[i], &result) == thrd_success && result == -i);
  say_ok();
}
