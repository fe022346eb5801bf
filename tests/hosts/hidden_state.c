// Watches what a careless signal handler or hook would disturb: errno, dlerror's message, the rounding mode and the
// red zone. Right result: none changes, in the first thread, a new one or a forked child.

#include "tests/hosts/host.h"

#include <dlfcn.h>

#ifdef __aarch64__
enum { ROUND_UP = 1 << 22 };
#define SET_ROUNDING(mode) __asm__ volatile("msr fpcr, %0" : : "r"((long)(mode)))
#define ROUNDING() __builtin_aarch64_get_fpcr()
#else
#include <xmmintrin.h>
enum { ROUND_UP = _MM_ROUND_UP };
#define SET_ROUNDING(mode) _MM_SET_ROUNDING_MODE(mode)
#define ROUNDING() _MM_GET_ROUNDING_MODE()
#endif

/// A leaf, so its array lies below the stack pointer.
NOINLINE static int red_zone_survives(void) {
  volatile long words[14];
  for (long i = 0; i < 14; i++) words[i] = i;
  spin(100000);
  long sum = 0;
  for (long i = 0; i < 14; i++) sum += words[i];
  return sum == 13 * 14 / 2;
}

NOINLINE void* hot_hidden_state(void* unused) {
  SET_ROUNDING(ROUND_UP);
  for (int mark = 1000; thread_seconds() < WORK_SECONDS / 3; mark++) {
    errno = mark;
    CHECK(red_zone_survives() && ROUNDING() == ROUND_UP);
    change_mask(mark % 2 ? SIG_BLOCK : SIG_UNBLOCK, every_signal());
    handle(SIGUSR1, SIG_IGN, 0);
    CHECK(*(volatile int*)&errno == mark);
  }
  return unused;
}

int main(void) {
  CHECK(errno == 0 && dlerror() == NULL);
  CHECK(dlopen("/no/such/library.so", RTLD_NOW) == NULL);
  join_thread(start_thread(hot_hidden_state, NULL));
  const pid_t child = fork();
  hot_hidden_state(NULL);
  const char* message = dlerror();
  // A static musl has one message for every library.
  CHECK(message != NULL &&
        (strstr(message, "/no/such/library.so") != NULL || strstr(message, "not supported") != NULL));
  if (child == 0) _exit(0);
  expect_success(child);
  say_ok();
}
