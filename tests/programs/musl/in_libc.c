// Spends its time in qsort, memcpy and malloc, each under a function of its own, on the main thread and on another.
// The argument is the CPU time for each of the six, in seconds.

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NOINLINE __attribute__((noipa))

enum { COUNT = 4000, BLOCK = 1 << 16 };

static double seconds_each;

static double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void keep(const void* memory) { __asm__ volatile("" : : "r"(memory) : "memory"); }

static inline __attribute__((always_inline)) unsigned scramble(unsigned value) { return value * 1664525 + 1013904223; }

NOINLINE static int compare(const void* left, const void* right) {
  const unsigned a = *(const unsigned*)left, b = *(const unsigned*)right;
  return (a > b) - (a < b);
}

NOINLINE static void sorting(void) {
  static unsigned numbers[COUNT];
  for (unsigned index = 0, value = numbers[7]; index < COUNT; index++) numbers[index] = value = scramble(value);
  qsort(numbers, COUNT, sizeof *numbers, compare);  // sorts
  keep(numbers);
}

NOINLINE static void copying(void) {
  static char from[BLOCK], to[BLOCK];
  for (unsigned round = 0, value = 1; round < 4000; round++) {
    value = scramble(value);
    memcpy(to + round % 8, from, value % (round % 2 != 0 ? 200 : BLOCK - 8));  // copies
    keep(from), keep(to);
  }
}

NOINLINE static void allocating(void) {
  static void* blocks[COUNT];
  for (unsigned index = 0, value = 1; index < COUNT; index++) {
    value = scramble(value);
    const size_t size = value >> 8 & (index % 64 == 0 ? 0x3ffff : 0x1ff);
    blocks[index] = index % 5 == 0 ? calloc(1, size) : malloc(size);  // allocates
    if (index % 7 == 0) blocks[index] = realloc(blocks[index], size * 2 + 1);
  }
  keep(blocks);
  for (unsigned index = 0; index < COUNT; index++) free(blocks[index]);
}

NOINLINE static void work(void) {
  void (*const jobs[])(void) = {sorting, copying, allocating};
  for (int job = 0; job < 3; job++) {
    for (const double end = thread_seconds() + seconds_each; thread_seconds() < end;) jobs[job]();
  }
}

NOINLINE static void* worker(void* unused) {
  work();
  keep(unused);
  return unused;
}

int main(int count, char** arguments) {
  seconds_each = count > 1 ? atof(arguments[1]) : 0.2;
  work();
  pthread_t thread;
  return pthread_create(&thread, NULL, worker, NULL) != 0 || pthread_join(thread, NULL) != 0;
}
