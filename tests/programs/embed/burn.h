/* Functions that use a known amount of their thread's CPU time. */
#ifndef BURN_H
#define BURN_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(condition)                                          \
  do {                                                            \
    if (!(condition)) {                                           \
      fprintf(stderr, "line %d: not %s\n", __LINE__, #condition); \
      exit(1);                                                    \
    }                                                             \
  } while (0)

/* Keeps the call before it from being a tail call. */
#define STAY() __asm__ volatile("")

static __attribute__((noinline)) void burn(long milliseconds) {
  struct timespec start, now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do {
    for (int round = 0; round < 100000; ++round) STAY();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  } while ((now.tv_sec - start.tv_sec) * 1000000000L + now.tv_nsec - start.tv_nsec < milliseconds * 1000000L);
}

/* Defines a function that burns 100 ms. */
#define HOT(name)                                 \
  static __attribute__((noipa)) void name(void) { \
    burn(100);                                    \
    STAY();                                       \
  }

struct scenario {
  const char* name;
  void (*run)(void);
};

/* Runs the one that `name` names, from a list that ends with zeros. */
static inline int run_scenario(const struct scenario* scenarios, const char* name) {
  while (scenarios->name != NULL && strcmp(scenarios->name, name) != 0) ++scenarios;
  CHECK(scenarios->name != NULL);
  scenarios->run();
  return 0;
}

#endif
