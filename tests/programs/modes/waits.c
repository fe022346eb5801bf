// Sleeps, waits for a lock, reads a pipe and computes, each under a function of its own. Prints for each, in
// microseconds: how long it took, its CPU time, and how long the process's threads waited for a processor meanwhile.
// Exits 1 if a call is interrupted or ends early.
#define _GNU_SOURCE
#include <alloca.h>
#include <glob.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PHASE __attribute__((noinline))

enum { WAIT_US = 400000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t locked;
static int channel[2];
static volatile int pad_size = 3000;

static long now_us(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void check(int holds) {
  if (!holds) exit(1);
}

PHASE void sleeps(void) {
  const long start = now_us(CLOCK_MONOTONIC);
  check(nanosleep(&(struct timespec){0, WAIT_US * 1000L}, NULL) == 0);
  check(now_us(CLOCK_MONOTONIC) - start >= WAIT_US);
}

PHASE void waits_for_lock(void) { check(pthread_mutex_lock(&lock) == 0); }

PHASE void reads_pipe(void) {
  char* buffer = alloca(pad_size);
  check(read(channel[0], buffer, 1) == 1);
}

PHASE void naps(void) {
  for (int i = 0; i < WAIT_US / 3000; i++) check(poll(NULL, 0, 3) == 0);
}

PHASE void computes(void) {
  const long end = now_us(CLOCK_THREAD_CPUTIME_ID) + WAIT_US;
  while (now_us(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (volatile int i = 0; i < 1000000; i++) {
    }
  }
}

static void* other(void* unused) {
  pthread_mutex_lock(&lock);
  pthread_barrier_wait(&locked);
  usleep(WAIT_US);
  pthread_mutex_unlock(&lock);
  usleep(WAIT_US);
  check(write(channel[1], "x", 1) == 1);
  // Its figures in /proc must last until the end.
  pthread_barrier_wait(&locked);
  return unused;
}

static void* idles(void* unused) {
  pause();
  return unused;
}

/// The profiler's own thread counts too: while it has no processor, it cannot see a wait begin or end.
static long held_up_us(void) {
  glob_t files;
  check(glob("/proc/self/task/*/schedstat", 0, NULL, &files) == 0);
  long sum_ns = 0;
  for (size_t i = 0; i < files.gl_pathc; i++) {
    FILE* file = fopen(files.gl_pathv[i], "r");
    long ns = 0;
    check(file != NULL && fscanf(file, "%*d %ld", &ns) == 1 && fclose(file) == 0);
    sum_ns += ns;
  }
  globfree(&files);
  return sum_ns / 1000;
}

PHASE void timed(const char* name, void (*phase)(void)) {
  static long held_up_before;
  const long start = now_us(CLOCK_MONOTONIC), cpu_start = now_us(CLOCK_THREAD_CPUTIME_ID);
  phase();
  const long elapsed = now_us(CLOCK_MONOTONIC) - start, cpu = now_us(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
  const long held_up = held_up_us();
  printf("%s %ld %ld %ld\n", name, elapsed, cpu, held_up - held_up_before);
  held_up_before = held_up;
}

int main(void) {
  pthread_t thread;
  for (int i = 0; i < 8; i++) pthread_create(&thread, NULL, idles, NULL);
  timed("sleeps", sleeps);
  check(pipe(channel) == 0);
  pthread_barrier_init(&locked, NULL, 2);
  pthread_create(&thread, NULL, other, NULL);
  pthread_barrier_wait(&locked);
  timed("waits_for_lock", waits_for_lock);
  timed("reads_pipe", reads_pipe);
  timed("naps", naps);
  timed("computes", computes);
  pthread_barrier_wait(&locked);
  return pthread_join(thread, NULL);
}
