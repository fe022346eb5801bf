/* Puts what could break a format into a thread's and a region's name. The test renames `victim` likewise. */
#define _GNU_SOURCE
#include <profrt.h>
#include <pthread.h>

static volatile long sink;

__attribute__((noinline)) void victim(void) {
  for (long i = 0; i < 500000000; ++i) sink += i;
}

int main(void) {
  pthread_setname_np(pthread_self(), "t;\033[31m\n\xff\"");
  profrt_region_begin("r;<script>\033]0;x\a\n\xc3\"");
  victim();
  profrt_region_end();
  return 0;
}
