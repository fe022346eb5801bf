// A thread works with only about 2 KiB of its stack left above the guard page.
// Right result: it never touches the guard.

#include "tests/hosts/host.h"

#include <alloca.h>

enum { SPARE = 2048 };

// Calls nothing: lazy symbol binding alone could overflow the stack here. Returns the bytes left.
NOINLINE long hot_near_overflow(uintptr_t limit) {
  spin(5000000);
  return (uintptr_t)__builtin_frame_address(0) - limit;
}

NOINLINE static long use_up_stack(uintptr_t limit) {
  volatile char* pad = alloca((uintptr_t)__builtin_frame_address(0) - limit - SPARE);
  pad[0] = 1;
  long left = hot_near_overflow(limit);
  if (pad[0] != 1) return -1;
  return left;
}

static void* worker(void* unused) {
  pthread_attr_t attr;
  void* limit;
  size_t size;
  if (pthread_getattr_np(pthread_self(), &attr) || pthread_attr_getstack(&attr, &limit, &size))
    FAIL("cannot find the stack");
  pthread_attr_destroy(&attr);
  while (thread_seconds() < WORK_SECONDS) {
    long left = use_up_stack((uintptr_t)limit);
    if (left < SPARE - 256 || left > SPARE) FAIL("%ld bytes of stack were left", left);
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_attr_t attr;
  pthread_attr_init(&attr);
  pthread_attr_setstacksize(&attr, 256 << 10);
  pthread_attr_setguardsize(&attr, 64 << 10);  // Too wide for a large frame to step over.
  if (pthread_create(&thread, &attr, worker, NULL)) FAIL("pthread_create failed");
  join_thread(thread);
  say_ok();
}
