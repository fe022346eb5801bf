// Starts its own recordings, in the mode given, beside threads that are hard to reach: one on the smallest stack and
// one that blocks every signal, a C11 thread, and one that keeps making all threads change their group. Threads are
// cancelled before and after the second start. With -DPLUGIN it is a library that only links the runtime; with
// -DLOADS it has no runtime until it loads that library, its second argument.

#include "tests/hosts/host.h"

#ifndef PLUGIN
#include <dlfcn.h>
#include <limits.h>
#include <profrt.h>
#include <stdatomic.h>
#include <threads.h>

static atomic_int should_end;
static atomic_long steps[3];

ALWAYS_INLINE void keep_working(int which) {
  for (; !should_end; steps[which]++) spin(1000000);
}

NOINLINE static void* on_small_stack(void* unused) {
  volatile char nearly_all[1500];
  nearly_all[0] = 0;
  keep_working(nearly_all[0]);
  return unused;
}

NOINLINE static void* with_signals_blocked(void* unused) {
#ifndef LOADS  // With no hooks, the runtime leaves such a thread alone.
  change_mask(SIG_BLOCK, every_signal());
#endif
  keep_working(1);
  expect_nothing_pending();
  return unused;
}

NOINLINE static int as_c11_thread(void* unused) {
  CHECK(is_blocked(SIGTERM));
  keep_working(2);
  return unused == NULL ? -7 : 0;
}

/// musl's setgid interrupts the other threads' calls, and deadlocks if one of them is cancelled inside its handler.
static pthread_mutex_t group_or_cancel = PTHREAD_MUTEX_INITIALIZER;

static void* change_group(void* unused) {
  for (; !should_end; usleep(20000)) {
    pthread_mutex_lock(&group_or_cancel);
    CHECK(setgid(getgid()) == 0);
    pthread_mutex_unlock(&group_or_cancel);
  }
  return unused;
}

static void* sleep_on(void* unused) {
  for (;;) pause();
  return unused;
}

static void cancel_a_thread(void) {
  pthread_mutex_lock(&group_or_cancel);
  const pthread_t thread = start_thread(sleep_on, NULL);
  CHECK(usleep(1000) == 0 && pthread_cancel(thread) == 0 && join_thread(thread) == PTHREAD_CANCELED);
  pthread_mutex_unlock(&group_or_cancel);
}

static void let_each_work(void) {
  for (size_t which = 0; which < COUNT(steps); which++) steps[which] = 0;
  for (size_t which = 0; which < COUNT(steps); which++) {
    while (steps[which] < 100) usleep(1000);
  }
}

int main(int count, char** arguments) {
  CHECK(count > 1);
  pthread_attr_t attributes;
  pthread_t small;
  thrd_t c11;
  CHECK(pthread_attr_init(&attributes) == 0);
#ifndef LOADS  // With no hooks, the runtime cannot make room.
  CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
#endif
  CHECK(pthread_create(&small, &attributes, on_small_stack, NULL) == 0);
  CHECK(thrd_create(&c11, as_c11_thread, NULL) == thrd_success);
  const pthread_t others[] = {small, start_thread(with_signals_blocked, NULL), start_thread(change_group, NULL)};
  let_each_work();

#ifdef LOADS
  void* const library = dlopen(arguments[2], RTLD_NOW);
  CHECK(library != NULL);
  __typeof__(profrt_start)* const start = dlsym(library, "profrt_start");
  __typeof__(profrt_stop)* const stop = dlsym(library, "profrt_stop");
#else
  __typeof__(profrt_start)* const start = profrt_start;
  __typeof__(profrt_stop)* const stop = profrt_stop;
#endif
  for (int round = 0; round < 2; round++) {
    CHECK(start(arguments[1], round == 0 ? "first" : "second") == 0);
    let_each_work();
    cancel_a_thread();
    stop();
  }

  should_end = 1;
  for (size_t index = 0; index < COUNT(others); index++) join_thread(others[index]);
  int result = 0;
  CHECK(thrd_join(c11, &result) == thrd_success && result == -7);
  say_ok();
}
#endif
