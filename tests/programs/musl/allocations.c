// Allocates known amounts. musl serves several of these calls through one another, and each must count once.

#define _GNU_SOURCE
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noipa))

NOINLINE static void* keep(void* block) { return block; }

static void* volatile kept;

NOINLINE static void freed(void) {
  for (int round = 0; round < 20000; round++) free(keep(malloc(100)));
}

NOINLINE static void leaked(void) {
  for (int round = 0; round < 100; round++) kept = malloc(5000);
}

NOINLINE static void every_other_call(void) {
  void* block = NULL;
  if (posix_memalign(&block, 64, 1) == 0) free(keep(block));
  free(keep(calloc(2, 5)));
  free(keep(aligned_alloc(4, 100)));
  free(keep(memalign(256, 1000)));
  free(keep(reallocarray(keep(NULL), 100, 100)));
}

NOINLINE static void grown(void) {
  kept = NULL;
  for (size_t size = 1000; size <= 4000; size += 1000) kept = realloc(kept, size);
}

NOINLINE static void inside_libc(void) { kept = strdup(keep("hello")); }

int main(void) {
  freed();
  leaked();
  every_other_call();
  grown();
  inside_libc();
}
