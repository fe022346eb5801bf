#pragma once

#include <time.h>

#ifndef SHARE
#define SHARE 2
#endif

void first(void);

#define keep_frame() __asm__ volatile("")

// Uses 60 ms of CPU time for each share, in the calling function's own code.
#define work(shares)                                                  \
  __extension__({                                                     \
    for (clock_t end = clock() + 60000L * (shares); clock() < end;)   \
      for (volatile int round = 0; round < 200000; round++) continue; \
  })
