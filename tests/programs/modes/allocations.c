// Allocates known amounts under known functions. test_heap.py has the figures.
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profrt.h"

#define SITE __attribute__((noinline))

static void* keep(void* block) {
  if (block == NULL) abort();
  __asm__ volatile("" : : "r"(block) : "memory");
  return block;
}

SITE void small_and_freed(void) {
  for (int i = 0; i < 2000000; i++) free(keep(malloc(100)));
}

SITE void large_and_freed(void) {
  for (int i = 0; i < 100; i++) free(keep(malloc(3 << 20)));
}

SITE void leaked(void) {
  for (int i = 0; i < 20000; i++) keep(malloc(5000));
}

SITE void every_other_call(void) {
  void* aligned = NULL;
  if (posix_memalign(&aligned, 64, 1) != 0) abort();
  free(aligned);
  free(keep(calloc(5, 2)));
  free(keep(aligned_alloc(4, 100)));
  free(keep(memalign(32, 1000)));
  free(keep(valloc(10000)));
  free(keep(reallocarray(NULL, 1000, 100)));
}

SITE void grown(void) {
  void* block = NULL;
  for (size_t size = 1000; size <= 4000; size += 1000) block = keep(realloc(block, size));
  volatile size_t impossible = SIZE_MAX / 2;
  if (realloc(block, impossible) != NULL) abort();
}

SITE void at_the_peak(void) {
  static void* blocks[500];
  for (int i = 0; i < 500; i++) blocks[i] = keep(malloc(1 << 20));
  for (int i = 0; i < 500; i++) free(blocks[i]);
}

enum { THREADS = 4, HANDED = 50000 };
static void* handed[THREADS][HANDED];

SITE void* freed_elsewhere(void* blocks) {
  pthread_setname_np(pthread_self(), "producer");
  for (int i = 0; i < HANDED; i++) ((void**)blocks)[i] = keep(malloc(1000));
  return NULL;
}

SITE void own_allocator(void) {
  static char arena[64][128];
  for (int i = 0; i < 64; i++) profrt_heap_alloc(arena[i], sizeof arena[i]);
  for (int i = 0; i < 48; i++) profrt_heap_free(arena[i]);
  keep(arena);
}

SITE void reported_twice(void) {
  void* block = keep(malloc(777));
  profrt_heap_alloc(block, 777);
  keep(block);
}

SITE void in_region(void) {
  profrt_region_begin("parse");
  keep(malloc(4321));
  profrt_region_end();
  profrt_pause();
  keep(malloc(1 << 20));
  profrt_resume();
}

SITE void in_child(void) {
  keep(malloc(2468));
  _exit(0);
}

int main(int argc, char** argv) {
  small_and_freed();
  large_and_freed();
  every_other_call();
  grown();
  at_the_peak();
  leaked();
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, freed_elsewhere, handed[i]);
  for (int i = 0; i < THREADS; i++) {
    pthread_join(threads[i], NULL);
    for (int j = 0; j < HANDED; j++) free(handed[i][j]);
  }
  own_allocator();
  reported_twice();
  in_region();
  if (fork() == 0) in_child();
  wait(NULL);
  if (argc > 1 && strcmp(argv[1], "kill") == 0) raise(SIGKILL);
  return 0;
}
