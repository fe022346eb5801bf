// Sleeps, waits for a lock, reads a pipe and computes, each under a function of its own. Prints how many microseconds
// each took. Exits 1 if a call is interrupted or ends early.
#define _GNU_SOURCE
#include <alloca.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PHASE __attribute__((noinline))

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
  check(nanosleep(&(struct timespec){0, 900000000}, NULL) == 0);
  check(now_us(CLOCK_MONOTONIC) - start >= 900000);
}

PHASE void waits_for_lock(void) { check(pthread_mutex_lock(&lock) == 0); }

PHASE void reads_pipe(void) {
  char* buffer = alloca(pad_size);
  check(read(channel[0], buffer, 1) == 1);
}

PHASE void naps(void) {
  for (int i = 0; i < 300; i++) check(poll(NULL, 0, 3) == 0);
}

PHASE void computes(void) {
  const long end = now_us(CLOCK_THREAD_CPUTIME_ID) + 500000;
  while (now_us(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (volatile int i = 0; i < 100000; i++) {
    }
  }
}

static void* other(void* unused) {
  pthread_mutex_lock(&lock);
  pthread_barrier_wait(&locked);
  usleep(900000);
  pthread_mutex_unlock(&lock);
  usleep(900000);
  check(write(channel[1], "x", 1) == 1);
  return unused;
}

static void* idles(void* unused) {
  pause();
  return unused;
}

PHASE void timed(const char* name, void (*phase)(void)) {
  const long start = now_us(CLOCK_MONOTONIC);
  phase();
  printf("%s %ld\n", name, now_us(CLOCK_MONOTONIC) - start);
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
  return pthread_join(thread, NULL);
}
