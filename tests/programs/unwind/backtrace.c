/* Compares profrt_backtrace with backtrace(3) in many places, and prints how often it did. */

#define _GNU_SOURCE
#include <alloca.h>
#include <execinfo.h>
#include <profrt.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { most_frames = 1200, threads = 4 };

typedef int Walk(void** frames, int capacity);
static Walk* volatile walks[] = {backtrace, profrt_backtrace};
static volatile int walk_count = 2;
static atomic_long comparisons, interruptions;
static const char* volatile place;

/* Both walks are made by one call instruction, so that even their first frames are equal. */
__attribute__((noinline)) static void compare_with(int capacity) {
  void* frames[2][most_frames + 1];
  int counts[2] = {0, 0};
  for (int i = 0; i < walk_count; ++i) {
    frames[i][capacity] = frames;
    counts[i] = walks[i](frames[i], capacity);
  }
  if (counts[0] != counts[1] || memcmp(frames[0], frames[1], counts[0] * sizeof(void*)) != 0 ||
      frames[1][capacity] != frames) {
    dprintf(2, "%s, capacity %d: libc has %d frames, profrt %d\n", place, capacity, counts[0], counts[1]);
    for (int i = 0; i < 2; ++i) backtrace_symbols_fd(frames[i], counts[i], 2);
    _exit(1);
  }
  ++comparisons;
}

static void compare(void) {
  static const int capacities[] = {most_frames, 0, 1, 2, 3, most_frames, 7, 64};
  for (size_t i = 0; i < sizeof capacities / sizeof *capacities; ++i) compare_with(capacities[i]);
}

__attribute__((noinline)) static void descend(int depth, void (*bottom)(void)) {
  char* room = alloca(depth % 5 * 16 + 1);
  if (depth == 0) {
    bottom();
  } else {
    descend(depth - 1, bottom);
  }
  __asm__ volatile("" : : "r"(room) : "memory");
}

static void* at_many_depths(void* result) {
  for (int round = 0; round < 150; ++round) descend(round * 37 % 500, compare);
  return result;
}

static int from_libc(const void* one, const void* other) {
  compare();
  return memcmp(one, other, 1);
}

static void raise_first(void) { raise(SIGUSR1); }

static void on_signal(int signal) {
  if (signal == SIGUSR1) raise(SIGUSR2);
  if (signal == SIGALRM) ++interruptions;
  descend(3, compare);
}

static void handle(int signal, int flags) {
  const struct sigaction action = {.sa_handler = on_signal, .sa_flags = flags};
  sigaction(signal, &action, NULL);
}

/* Not backtrace(3) here: in a static program it takes a lock, which the handler would then wait for. */
static void walk_until_interrupted(void) {
  void* frames[most_frames];
  while (interruptions < 100) profrt_backtrace(frames, most_frames);
}

__attribute__((constructor)) static void before_main(void) {
  place = "in a constructor";
  compare();
}

int main(void) {
  place = "on the main thread";
  at_many_depths(NULL);

  place = "in a callback from libc";
  char letters[] = "backtrace";
  qsort(letters, sizeof letters, 1, from_libc);

  place = "on threads";
  pthread_t started[threads];
  for (int i = 0; i < threads; ++i) pthread_create(&started[i], NULL, at_many_depths, NULL);
  for (int i = 0; i < threads; ++i) pthread_join(started[i], NULL);

  static char other_stack[1 << 18];
  sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
  for (int on_other_stack = 0; on_other_stack < 4; ++on_other_stack) {
    place = "in nested signal handlers";
    handle(SIGUSR1, on_other_stack & 1 ? SA_ONSTACK : 0);
    handle(SIGUSR2, on_other_stack & 2 ? SA_ONSTACK : 0);
    descend(10, raise_first);
  }

  place = "in a handler that interrupted a walk";
  handle(SIGALRM, 0);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 3000}, {0, 3000}}, NULL);
  descend(20, walk_until_interrupted);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);

  printf("%ld\n", (long)comparisons);
  return 0;
}
