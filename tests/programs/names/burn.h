#pragma once

#include <time.h>

/* Spends so much of the thread's CPU time in the function that uses it. */
#define BURN(milliseconds)                                                                                   \
  do {                                                                                                       \
    struct timespec start, now;                                                                              \
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);                                                          \
    do {                                                                                                     \
      for (volatile int turn = 0; turn < 200000; ++turn) continue;                                           \
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);                                                          \
    } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 < (milliseconds)); \
  } while (0)
