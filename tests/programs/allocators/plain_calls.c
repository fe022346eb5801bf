/* As a program, it allocates. As a library, it does so in its constructor too. */
#include <stdlib.h>

void* volatile block;

__attribute__((noinline)) void kept(void) { block = realloc(block = malloc(1000), 3000); }

__attribute__((noinline)) void freed(void) {
  for (int i = 0; i < 10; i++) free(block = calloc(7, 10));
  block = NULL;
}

#ifdef LIBRARY
__attribute__((constructor)) static void constructed(void) { block = malloc(5000); }

void release(void* others) { free(others); }
#else
int main(void) {
  kept();
  freed();
}
#endif
